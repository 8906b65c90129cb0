"""The songs nearest to another: by melody, motif, tonal or timbre similarity, or all of them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import faiss
import numpy as np
from numpy.typing import NDArray

from indexer.errors import FonesError
from indexer.features.values import Summary
from indexer.melody.contour import FRAME_S
from indexer.melody.index import MelodyIndex
from indexer.melody.windows import SHORTEST_FRAMES
from indexer.pitch.track import PitchTrack
from indexer.store.database import Database
from indexer.store.vectors import Vectors, open_vectors
from indexer.threads import one_thread
from query.melody.matches import MelodyAnswer, MelodyMatch
from query.melody.search import SHORTEST_QUERY_S, search_melody
from query.motifs.excerpts import Motifs, most_repeated
from query.motifs.search import search_motifs
from query.similarity.kinds import KINDS
from query.similarity.timbre import Points, open_timbres, timbre_similarity
from query.similarity.tonal import best_correlations
from query.vectors import TONAL

WEIGHTS = {"melody": 0.55, "motif": 0.15, "tonal": 0.2, "timbre": 0.1}
SHORTLIST, FUSED_SHORTLIST = 5000, 1000
FUSED_MOTIFS, FUSED_MOTIF_S = 2, 19.0  # A fusion seeks fewer motifs, to answer in 200 ms.
LEAST_MELODY_S = max(SHORTEST_QUERY_S, SHORTEST_FRAMES * FRAME_S)
FUSED_PASSAGES = 20  # The fewest items that melody and motif each propose to a fusion.


@dataclass(frozen=True, eq=False)
class Song:
    """What is searched with."""

    melody: PitchTrack | None
    features: Mapping[str, Summary]
    may_be_a_hum: bool = False  # Then its timbre is scored, but has no say in a fused ranking.


@dataclass(frozen=True)
class Similarity:
    item_id: str
    score: float
    scores: Mapping[str, float]
    passage: MelodyMatch | None  # Where the melody or a motif was found in the item.
    shift_cents: float | None  # How far the song's histogram lies above the item's.


@dataclass(frozen=True)
class Nearest:
    found: bool  # Where melody took part: the same tune is probably among them.
    matches: tuple[Similarity, ...]


@dataclass(frozen=True)
class _Scope:
    """The items that may answer, and how many each kind of vector proposes."""

    only: Collection[str] | None
    exclude: Collection[str]
    count: int

    def shortlist(self, table: Vectors, vectors: Points, own: Points) -> NDArray[np.str_]:
        rows = np.flatnonzero(table.select(self.only, self.exclude))
        if len(rows) > self.count:
            _, places = faiss.knn(own[None], vectors[rows], self.count, faiss.METRIC_INNER_PRODUCT)
            rows = rows[places[0]]
        return table.ids[rows]


@dataclass
class _Evidence:
    """Each part's scores, by item. A part that cannot judge an item has no score for it."""

    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    passages: dict[str, MelodyMatch] = field(default_factory=dict)
    shifts_cents: dict[str, float] = field(default_factory=dict)
    confidences: dict[str, float] = field(default_factory=dict)

    found: bool = True

    def add_passages(self, part: str, answer: MelodyAnswer) -> None:
        self.found = self.found if self.scores else answer.found  # The melody has the first word.
        self.scores[part] = {match.item_id: match.score for match in answer.matches}
        self.passages = {match.item_id: match for match in answer.matches} | self.passages
        if part == "melody":
            self.confidences = {match.item_id: match.confidence for match in answer.matches}


@one_thread()
def find_similar(
    database: Database,
    melody_index: Callable[[], MelodyIndex],
    song: Song,
    *,
    by: str = "all",
    top: int = 10,
    only: Collection[str] | None = None,
    exclude: Collection[str] = (),
) -> Nearest:
    parts = _usable_parts(song, by)
    evidence = _Evidence()
    scope = _Scope(only, exclude, max(top, FUSED_SHORTLIST if by == "all" else SHORTLIST))
    count = max(top, FUSED_PASSAGES) if by == "all" else top
    if song.melody and "melody" in parts:
        answer = search_melody(melody_index(), song.melody, top=count, only=only, exclude=exclude)
        evidence.add_passages("melody", answer)
    if song.melody and "motif" in parts:
        motifs = song.features["motifs"].values["motifs"] if "motifs" in song.features else []
        if by == "all":
            motifs = _main_motifs(motifs, song.melody)
        answer = search_motifs(
            melody_index(), song.melody, motifs, top=count, only=only, exclude=exclude
        )
        evidence.add_passages("motif", answer)
    ids = _score_vectors(database, song, parts, evidence, scope)
    if by == "all":
        totals = _fuse(evidence, ids, song)
    else:
        totals = np.array([evidence.scores[by][each] for each in ids])
    matches = tuple(
        Similarity(
            item_id=ids[row],
            score=float(totals[row]),
            scores={
                part: own[ids[row]] for part, own in evidence.scores.items() if ids[row] in own
            },
            passage=evidence.passages.get(ids[row]),
            shift_cents=evidence.shifts_cents.get(ids[row]),
        )
        for row in np.argsort(-totals, kind="stable")[:top]
    )
    return Nearest(bool(matches) and evidence.found, matches)


def _usable_parts(song: Song, by: str) -> list[str]:
    if by not in (*KINDS, "all"):
        raise FonesError(f"similarity can be by {', '.join(KINDS)} or all, not by {by!r}")
    sings = song.melody is not None and song.melody.voiced_s >= LEAST_MELODY_S
    has = {"melody": sings, "motif": sings} | {part: part in song.features for part in KINDS[2:]}
    if parts := [part for part in KINDS if has[part] and by in (part, "all")]:
        return parts
    lack = {"timbre": "no sound, and so no timbre,", "all": "neither a melody nor any sound"}
    raise FonesError(f"it has {lack.get(by, 'too little melody')} to compare")


def _main_motifs(motifs: Motifs, melody: PitchTrack) -> Motifs:
    """The middles of the most repeated motifs, or of the melody if it has none."""
    whole = {"label": "", "start_s": melody.start_s, "end_s": melody.start_s + melody.duration_s}
    main = []
    for motif in most_repeated(motifs or [whole], FUSED_MOTIFS):
        label, start_s, end_s = motif["label"], motif["start_s"], motif["end_s"]
        spare_s = max(end_s - start_s - FUSED_MOTIF_S, 0) / 2
        main.append({"label": label, "start_s": start_s + spare_s, "end_s": end_s - spare_s})
    return main


def _score_vectors(
    database: Database, song: Song, parts: list[str], evidence: _Evidence, scope: _Scope
) -> list[str]:
    """Every item that any part proposes, each scored by the tonal and the timbre part."""
    proposed = [np.array(list(evidence.passages), str)]
    if "tonal" in parts:
        tonal, own = open_vectors(database, TONAL), TONAL.row_of(song.features["tonal"])
        proposed.append(scope.shortlist(tonal, tonal.columns["magnitudes"], own["magnitudes"]))
    if "timbre" in parts:
        timbres = open_timbres(database)
        timbre = timbres.vector_of(song.features)
        if len(parts) == 1 or not song.may_be_a_hum:
            proposed.append(scope.shortlist(timbres.table, timbres.vectors, timbre))
    ids = np.concatenate(proposed)
    ids = ids[np.sort(np.unique(ids, return_index=True)[1])]  # The melody's order breaks ties.
    if "tonal" in parts and (known := (rows := tonal.rows_of(ids)) >= 0).any():
        scores, shifts = best_correlations(own["spectrum"], tonal.columns["spectrum"][rows[known]])
        evidence.scores["tonal"] = dict(zip(ids[known].tolist(), scores.tolist(), strict=True))
        evidence.shifts_cents = dict(zip(ids[known].tolist(), shifts.tolist(), strict=True))
    if "timbre" in parts and (known := (rows := timbres.table.rows_of(ids)) >= 0).any():
        scores = timbre_similarity(timbre, timbres.vectors[rows[known]])
        evidence.scores["timbre"] = dict(zip(ids[known].tolist(), scores.tolist(), strict=True))
    return ids.tolist()


def _fuse(evidence: _Evidence, ids: list[str], song: Song) -> NDArray[np.float64]:
    """A weighted mean of the parts that apply. The melody's say is its confidence."""
    totals, weights = np.zeros((2, len(ids)))
    for part, scores in evidence.scores.items():
        if part in ("melody", "motif"):  # These looked at every melody, and list only the near.
            scores.update(dict.fromkeys(evidence.shifts_cents.keys() - scores.keys(), 0.0))
        if part == "timbre" and song.may_be_a_hum:
            continue
        said = evidence.confidences if part == "melody" else scores
        totals += WEIGHTS[part] * np.array([said.get(each, 0.0) for each in ids])
        judged = True if part != "timbre" else np.array([each in scores for each in ids], bool)
        weights += WEIGHTS[part] * judged
    return totals / np.maximum(weights, 1e-9)
