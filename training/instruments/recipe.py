"""Everything that the recognisers learn from, and their fits with and without parts of it."""

from functools import cached_property
from pathlib import Path

from indexer.instruments.names import INSTRUMENTS
from indexer.instruments.network import Networks
from training.instruments import calibration, corpus, naming, papers, strangers
from training.instruments.corpus import Clip
from training.instruments.players import OTHER_SOURCE_FITS, SYNTHETIC, Take, load_takes
from training.instruments.tone_network import fit_tones


class Recipe:
    """Each part is made when it is first needed. The fits are numbered as in `players`."""

    def __init__(self, data: Path) -> None:
        self._data = data
        self._trials: dict[int, Networks] = {}

    @cached_property
    def takes(self) -> list[Take]:
        return load_takes(self._data)

    @cached_property
    def recorded(self) -> list[tuple[Take, Clip]]:
        return [(x, corpus.as_recorded(x)) for x in self.takes if x.kind not in SYNTHETIC]

    @cached_property
    def staged(self) -> list[Clip]:
        return list(corpus.staged(self.takes))

    @property
    def clips(self) -> list[Clip]:
        return self.staged + [clip for _, clip in self.recorded]

    @cached_property
    def examples(self) -> list[papers.Example]:
        return [papers.observe(take) for take in self.takes if take.name in INSTRUMENTS]

    def trial(self, fit: int) -> Networks:
        """Networks of tones, with no `presence`, that have not heard what the fit hides."""
        if fit not in self._trials:
            self._trials[fit] = self.trial_without(fit, set())
        return self._trials[fit]

    def trial_without(self, fit: int, names: set[str]) -> Networks:
        allowed = [clip for clip in self.clips if not clip.hidden_from >> fit & 1]
        return fit_tones([clip for clip in allowed if clip.names.isdisjoint(names)])

    @cached_property
    def cases(self) -> list[calibration.Case]:
        fits = {fit: self.trial(fit) for fit in OTHER_SOURCE_FITS}
        return list(calibration.cases(fits, self.clips))

    def calibrated(self, fit: int) -> Networks:
        """A trial, calibrated on the other fits' cases."""
        presence = calibration.calibrate([case for case in self.cases if case.fit != fit])
        return {**self.trial(fit), **presence}

    @cached_property
    def naming_trials(self) -> list[naming.Trial]:
        staged = [*self.staged, *strangers.never_heard()]
        clips = [("staged solos" if len(x.names) == 1 else "staged ensembles", x) for x in staged]
        clips += [("phrases" if not x.cents else "notes", clip) for x, clip in self.recorded]
        tried: list[naming.Trial] = []
        for fit, left_out in zip(OTHER_SOURCE_FITS, strangers.LEFT_OUT, strict=True):
            networks = self.calibrated(fit)
            tried += naming.trials(fit, networks, set(), clips)
            networks = {**networks, **self.trial_without(fit, left_out)}
            tried += naming.trials(fit, networks, left_out, clips)
        return tried
