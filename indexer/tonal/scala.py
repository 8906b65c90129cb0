"""Scales as Scala `.scl` text."""

from collections.abc import Sequence

from indexer.tonal.scale import Degree

_IN_ASCII = str.maketrans("♭♯−", "b#-")


def scala_text(degrees: Sequence[Degree], *, description: str) -> str:
    """The file for a scale that starts with its tonic. A comment names the notes."""
    # The description must stay one line, and a line that starts with "!" is a comment.
    line = " ".join(description.split()).lstrip("! ")
    names = " ".join(each.name for each in degrees).translate(_IN_ASCII)
    above = [f" {each.cents:.1f}" for each in degrees[1:]]
    lines = ["! Measured by Fones", line, f" {len(degrees)}", f"! {names}", *above, " 2/1", ""]
    return "\n".join(lines)
