"""Notes which recordings hold the same sound as others, for a person to merge."""

from archive.store import copies
from indexer.copies.fingerprint import SAME_SOUND_AGREEMENT, agreement, sound_keys
from indexer.features.codec import decode
from indexer.pitch.extractor import PITCH
from indexer.pitch.track import PitchTrack
from indexer.store.database import Database
from indexer.store.features import recording_features

_LENGTH_SHARE, _LENGTH_S = 0.05, 3.0  # By how much a trimmed copy may differ: the larger counts.


def note_copies(database: Database) -> int:
    """Look at each recording that is new or newly analysed; gives how many are copies."""
    found: list[bool] = []
    database.in_turns(copies.not_compared(database), lambda x: found.append(_note(database, x)))
    return sum(found)


def _note(database: Database, recording_id: str) -> bool:
    if copies.is_compared(database, recording_id):  # By a publication, meanwhile.
        return False
    track = _pitch(database, recording_id)
    keys = sound_keys(track)
    within_s = max(_LENGTH_S, _LENGTH_SHARE * track.duration_s)
    alike = copies.sharing_keys(database, keys, track.duration_s, within_s)
    compared = {each: agreement(track, _pitch(database, each)) for each in alike}
    same = {
        x: offset_s for x, (share, offset_s) in compared.items() if share >= SAME_SOUND_AGREEMENT
    }
    lossless = copies.lossless_copies(database, recording_id)  # Even with no melody.
    same |= dict.fromkeys(lossless, 0.0)
    copies.add(database, recording_id, keys, same)
    copies.unlist_unlike_videos(database, recording_id)
    return bool(same) and copies.is_listed(database, recording_id)


def _pitch(database: Database, recording_id: str) -> PitchTrack:
    track = decode(recording_features(database, recording_id)[PITCH.name])
    assert isinstance(track, PitchTrack)
    return track
