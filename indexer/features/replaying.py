"""The frames of the items that are heard at another speed, or on other channels, than their file.

They are stored with each item, under the names of the recording's own. An item takes them from
another that covers it, as a song does from its tape, and else from the file.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from indexer.features.codec import StoredFeature, decode, encode
from indexer.features.jobs import Features, Labels, Span, digest
from indexer.features.values import Feature, cut_to_span
from indexer.sources.playback import AS_IT_IS, Playback

Read = Callable[[float, float | None, Playback], Mapping[str, Feature | None]]


def own_frames(
    spans: Sequence[Span], labels: Labels, read: Read | None
) -> tuple[dict[str, Features], bool]:
    """By item, and whether all are up to date. `read` is None while the file is out of reach."""
    by_playback = defaultdict(list)
    for span in spans:
        if span.playback != AS_IT_IS:
            by_playback[span.playback].append(span)
    frames: dict[str, Features] = {}
    complete = True
    for playback, alike in by_playback.items():
        fresh = [each for each in alike if _is_fresh(each, labels)]
        frames |= {each.item_id: {x: each.features[x] for x in labels} for each in fresh}
        for donor in fresh:
            whole = cache(lambda name, donor=donor: decode(donor.features[name]))
            covered = (x for x in alike if x.item_id not in frames and _covers(donor, x))
            frames |= {each.item_id: _cut(whole, each, labels) for each in covered}
        if not (due := [each for each in alike if each.item_id not in frames]):
            continue
        if read:  # In one pass, since each decodes the file from its start.
            end_s = max(each.end_s or math.inf for each in due)
            heard = read(min(x.start_s for x in due), end_s if end_s < math.inf else None, playback)
            frames |= {each.item_id: _cut(heard.get, each, labels) for each in due}
        else:
            frames |= {each.item_id: _outdated(each, labels) for each in due}
            complete = False
    return frames, complete


def _labelled(span: Span, labels: Labels) -> Labels:
    return {
        name: {**label, "fingerprint": _tag(span) + label["fingerprint"]}
        for name, label in labels.items()
    }


def _tag(span: Span) -> str:
    return digest(span.playback.speed, span.channels, span.start_s, span.end_s)


def _is_fresh(span: Span, labels: Labels) -> bool:
    return all(
        name in span.features and span.features[name].fingerprint == label["fingerprint"]
        for name, label in _labelled(span, labels).items()
    )


def _covers(donor: Span, span: Span) -> bool:
    return donor.start_s <= span.start_s and (donor.end_s or math.inf) >= (span.end_s or math.inf)


def _cut(whole: Callable[[str], Feature | None], span: Span, labels: Labels) -> Features:
    return {
        name: encode(cut_to_span(whole(name), *span.played_s), **label)
        for name, label in _labelled(span, labels).items()
    }


def _outdated(span: Span, labels: Labels) -> Features:
    """An older extractor's will do. Else empty ones, lest the recording's be taken for them."""
    kept = {x: own for x, own in span.features.items() if own.fingerprint.startswith(_tag(span))}
    return {name: kept.get(name, StoredFeature("", "")) for name in labels}
