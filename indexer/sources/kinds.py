"""Which files are recordings, judged by name alone so that sorting a folder is quick."""

from pathlib import Path
from typing import Literal

Kind = Literal["audio", "midi", "pitch"]

_SOUND = (
    "wav wave bwf rf64 bw64 w64 aif aiff aifc caf au snd flac ape wv tta mp3 mp2 mpa m4a m4b aac "
    "ogg oga opus spx weba mka wma amr awb 3ga ac3 eac3 dsf dff ra"
)
_VIDEO = (
    "mp4 m4v mov qt f4v 3gp 3g2 webm mkv ogv asf wmv avi divx mpg mpeg mpe vob vro "
    "ts m2t mts m2ts tod flv dv mxf rm rmvb"
)
_MIDI = "mid midi kar rmi smf"

SUFFIX_KINDS: dict[str, Kind] = {
    **{f".{suffix}": "audio" for suffix in f"{_SOUND} {_VIDEO}".split()},
    **{f".{suffix}": "midi" for suffix in _MIDI.split()},
    ".csv": "pitch",
}


def kind_of(path: Path) -> Kind | None:
    """The kind of recording that a file's name promises, or None for covers, notes and so on."""
    if path.name.startswith("._"):  # macOS keeps each file's attributes in such a twin.
        return None
    return SUFFIX_KINDS.get(path.suffix.lower())
