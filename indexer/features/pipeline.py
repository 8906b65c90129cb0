"""Brings the features of one recording and of its items up to date. It touches no database."""

import hashlib
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from indexer.features.blocks import BLOCK_SAMPLES
from indexer.features.codec import StoredFeature, decode, encode
from indexer.features.extractor import BlockExtractor, Extractor, ItemExtractor, with_inputs
from indexer.features.reading import (
    READER_VERSIONS,
    FileFacts,
    kind_or_error,
    read_source,
    renew_facts,
)
from indexer.features.registry import EXTRACTORS
from indexer.features.values import Feature, Summary
from indexer.pitch.extractor import PITCH
from indexer.pitch.track import PitchTrack
from indexer.threads import one_thread

Features = Mapping[str, StoredFeature]


@dataclass(frozen=True)
class Span:
    """An item, as the pipeline sees it; by default the whole recording."""

    item_id: str = ""
    start_s: float = 0.0
    end_s: float | None = None
    corrections: Mapping[str, Any] = field(default_factory=dict)
    features: Features = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    """A recording, with whatever is already known of it."""

    path: Path | None  # None when the file is out of reach: its stored frames are then used.
    kind: str
    features: Features = field(default_factory=dict)
    spans: tuple[Span, ...] = (Span(),)
    reread: bool = False  # Read the file's facts even if no feature needs the file.
    outdated: FileFacts | None = None  # Only bring these up to date, and compute no feature.


@dataclass(frozen=True)
class Analysis:
    facts: FileFacts | None  # None if the file was not read.
    features: Features
    item_features: Mapping[str, Features]
    complete: bool  # False if a stale feature needs a file that is out of reach.


class Pipeline:
    def __init__(self, extractors: Sequence[Extractor] = EXTRACTORS) -> None:
        _check_declarations(extractors)
        self.extractors = tuple(extractors)
        self._from_sound = [each for each in extractors if isinstance(each, BlockExtractor)]
        self._of_items = [each for each in extractors if isinstance(each, ItemExtractor)]
        self.shown_keys = {each.name: each.shows for each in self._of_items if each.shows}

    def stamp(self, kind: str) -> str:
        """Changes whenever any feature of this kind of recording may be stale."""
        derived = [(each.name, each.version, each.all_inputs) for each in self._of_items]
        return _digest(self._source_labels(kind), derived)

    def lacks_features(self, job: Job) -> bool:
        """Whether any feature that `run` would give is absent, stale ones apart."""
        of_items = {each.name for each in self._of_items}
        return bool(self._source_labels(job.kind).keys() - job.features.keys()) or any(
            of_items - span.features.keys() for span in job.spans
        )

    @one_thread()
    def run(self, job: Job) -> Analysis:
        """Compute what is stale, and keep the rest. The file is decoded once at most."""
        if job.outdated and job.path:
            return Analysis(renew_facts(job.path, job.kind, job.outdated), {}, {}, False)
        facts, stored, complete = self._read(job)
        whole = cache(lambda name: decode(stored[name]))
        items = {span.item_id: self._summarise(stored, whole, span) for span in job.spans}
        return Analysis(facts, stored, items, complete)

    @one_thread()
    def pitch(self, path: Path) -> PitchTrack:
        """A file's pitch track, and nothing that it does not need."""
        needed = with_inputs(self._from_sound, [PITCH.name])
        _, features = read_source(path, kind_or_error(path), needed, {})
        track = features[PITCH.name]
        assert isinstance(track, PitchTrack)
        return track

    def _source_labels(self, kind: str) -> dict[str, dict[str, str]]:
        """The current version and fingerprint of each feature that is read from the file."""
        reader = _digest(kind, READER_VERSIONS[kind])
        if kind != "audio":
            return {PITCH.name: {"version": str(READER_VERSIONS[kind]), "fingerprint": reader}}
        prints: dict[str, str] = {}
        for each in self._from_sound:
            inputs = [prints[name] for name in each.all_inputs]
            prints[each.name] = _digest(reader, each.name, each.version, inputs)
        return {
            each.name: {"version": str(each.version), "fingerprint": prints[each.name]}
            for each in self._from_sound
            if each.stored
        }

    def _read(self, job: Job) -> tuple[FileFacts | None, dict[str, StoredFeature], bool]:
        labels = self._source_labels(job.kind)
        stored = {name: job.features[name] for name in labels if name in job.features}
        fresh = {name for name in stored if stored[name].fingerprint == labels[name]["fingerprint"]}
        stale = labels.keys() - fresh
        if job.path is None or not (stale or job.reread):
            return None, stored, not stale

        needed = with_inputs(self._from_sound, stale, given=fresh)
        known = {each.name: decode(stored[each.name]) for each in needed if each.name in fresh}
        facts, features = read_source(job.path, job.kind, needed, known)
        stored |= {name: encode(features[name], **labels[name]) for name in stale}
        return facts, stored, True

    def _summarise(
        self, recording: Features, whole: Callable[[str], Feature | None], span: Span
    ) -> Features:
        stored = dict(recording)
        decoded: dict[str, Feature | None] = {}

        def get(name: str) -> Feature | None:
            # Inputs always pass through the codec, so a first analysis and a later one agree.
            if name not in decoded:
                decoded[name] = (
                    cut_to_span(whole(name), span.start_s, span.end_s)
                    if name in recording
                    else decode(stored.get(name), partial(get, PITCH.name))
                )
            return decoded[name]

        for each in self._of_items:
            curated = {f"corrected_{name}": span.corrections.get(name) for name in each.corrections}
            prints = [
                stored[name].fingerprint if name in stored else None for name in each.all_inputs
            ]
            fingerprint = _digest(
                each.name, each.version, prints, curated, (span.start_s, span.end_s)
            )
            kept = span.features.get(each.name)
            if kept is None or kept.fingerprint != fingerprint:
                feature = None
                if all(get(name) is not None for name in each.inputs):
                    feature = each.compute(
                        **{name: get(name) for name in each.all_inputs}, **curated
                    )
                kept = encode(feature, version=str(each.version), fingerprint=fingerprint)
            stored[each.name] = kept
        return {each.name: stored[each.name] for each in self._of_items}


def cut_to_span(feature: Feature | None, start_s: float, end_s: float | None) -> Feature | None:
    if feature is None or isinstance(feature, Summary):
        return feature
    return feature.between(start_s, math.inf if end_s is None else end_s)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _check_declarations(extractors: Sequence[Extractor]) -> None:
    declared: dict[str, Extractor] = {}
    for each in extractors:
        if each.name in declared:
            raise ValueError(f"two extractors are named {each.name}")
        if isinstance(each, BlockExtractor) and BLOCK_SAMPLES % each.hop_samples:
            raise ValueError(f"the hop of {each.name} does not divide {BLOCK_SAMPLES} samples")
        for name in each.all_inputs:
            if not _can_feed(declared.get(name), each):
                raise ValueError(f"{each.name} cannot take {name} as an input at this point")
        declared[each.name] = each


def _can_feed(source: Extractor | None, target: Extractor) -> bool:
    if isinstance(source, BlockExtractor):
        return source.stored or isinstance(target, BlockExtractor)
    return source is not None and isinstance(target, ItemExtractor)
