"""Which files are recordings, judged by name alone so that sorting a folder is quick."""

from pathlib import Path
from typing import Literal

from indexer.errors import FonesError

Kind = Literal["audio", "midi", "pitch"]  # A score is of the kind "midi": notes, and no sound.

_SOUND = (
    "wav wave bwf rf64 bw64 w64 aif aiff aifc caf au snd flac ape wv tta mp3 mp2 mpa m4a m4b aac "
    "ogg oga opus spx weba mka wma amr awb 3ga ac3 eac3 dsf dff ra"
)
_VIDEO = (
    "mp4 m4v mov qt f4v 3gp 3g2 webm mkv ogv asf wmv avi divx mpg mpeg mpe vob vro "
    "ts m2t mts m2ts tod flv dv mxf rm rmvb"
)
_MIDI = "mid midi kar rmi smf"
_NOTATIONS = {".musicxml": "musicxml", ".mxl": "musicxml", ".xml": "musicxml"}
_NOTATIONS |= {".abc": "abc", ".krn": "kern", ".kern": "kern"}

SUFFIX_KINDS: dict[str, Kind] = {
    **{f".{suffix}": "audio" for suffix in f"{_SOUND} {_VIDEO}".split()},
    **{f".{suffix}": "midi" for suffix in _MIDI.split()},
    **dict.fromkeys(_NOTATIONS, "midi"),
    ".csv": "pitch",
}


class NotARecording(FonesError):  # noqa: N818 (a verdict, more than a fault)
    """A CSV or XML file of something else, such as a catalogue that lies beside the recordings."""


def notation_of(path: Path | None) -> str | None:
    """`musicxml`, `abc` or `kern` for a file that is named as a score."""
    return _NOTATIONS.get(path.suffix.lower()) if path else None


def kind_of(path: Path) -> Kind | None:
    """The kind of recording that a file's name promises, or None for covers, notes and so on."""
    if path.name.startswith("._"):  # macOS keeps each file's attributes in such a twin.
        return None
    return SUFFIX_KINDS.get(path.suffix.lower())
