"""A copy of a score that holds only what is named here: no link, image, credit or comment."""

import re
from xml.etree.ElementTree import Element, SubElement

from indexer.sources.scores.musicxml import syllable_of
from indexer.sources.scores.repeats import JUMPS
from indexer.sources.scores.writing import JUMP_WORDS

_MUSIC = """
    measure attributes divisions key fifths key-step key-alter key-accidental time beats beat-type
    staves clef sign line clef-octave-change transpose diatonic chromatic octave-change backup
    forward note grace cue chord pitch step alter octave rest unpitched display-step display-octave
    duration tie voice type dot accidental time-modification actual-notes normal-notes stem staff
    beam notations tied slur tuplet glissando slide fermata arpeggiate ornaments trill-mark turn
    inverted-turn mordent inverted-mordent tremolo articulations accent strong-accent staccato
    tenuto staccatissimo breath-mark caesura technical up-bow down-bow barline bar-style ending
    repeat direction direction-type sound metronome beat-unit beat-unit-dot per-minute segno coda
    wedge octave-shift dynamics ppp pp p mp mf f ff fff sf sfz fp fz
    harmony root root-step root-alter kind bass bass-step bass-alter
"""
_ELEMENTS = frozenset(_MUSIC.split())
_WORDS = frozenset(("words", "rehearsal"))
_WITH_FREE_TEXT = ("ending", "glissando", "slide")
_NUMBERS = ("number", "tempo", "times", "size")
_CHOICES = ("type", "location", "direction", "placement", "print-object", "slash", "measure")
_NUMBER = re.compile(r"[\d.,+\- ]{1,24}")
_CHOICE = re.compile(r"[A-G]|TAB|[a-z\d.+\- ]{1,24}")
_DEEPEST = 6


def cleaned(score: Element, *, lyrics: bool, words: bool) -> Element:
    """`words` are the names of parts, and all that is written above or below the staff."""
    copy = Element("score-partwise", version="4.0")
    listed = SubElement(copy, "part-list")
    names = {x.get("id"): x.findtext("part-name") for x in score.iter("score-part")}
    parts = score.findall("part")
    for number, part in enumerate(parts, 1):
        name = SubElement(SubElement(listed, "score-part", id=f"P{number}"), "part-name")
        name.text = names.get(part.get("id")) if words and len(parts) > 1 else None
        _copy(part, SubElement(copy, "part", id=f"P{number}"), lyrics, words, 0)
    return copy


def _copy(source: Element, target: Element, lyrics: bool, words: bool, depth: int) -> None:
    for each in source if depth < _DEEPEST else ():
        if each.tag in _ELEMENTS:
            copy = SubElement(target, each.tag, _attributes(each) if each.attrib else {})
            if each.text and each.tag not in _WITH_FREE_TEXT:
                form = _NUMBER if each.tag == "per-minute" else _CHOICE
                copy.text = each.text if form.fullmatch(each.text) else None
            if len(each):
                _copy(each, copy, lyrics, words, depth + 1)
            if each.tag == "direction":
                _mend_direction(target, copy)
        elif each.tag in _WORDS and words:
            SubElement(target, each.tag).text = each.text
        elif each.tag == "lyric" and lyrics and (text := syllable_of(each)):
            lyric = SubElement(target, "lyric", _attributes(each))
            if (syllabic := each.findtext("syllabic")) in ("begin", "middle", "end"):
                SubElement(lyric, "syllabic").text = syllabic
            SubElement(lyric, "text").text = text


def _attributes(element: Element) -> dict[str, str]:
    return {
        name: "yes" if name in JUMPS and value != "no" else value
        for name, value in element.items()
        if (name in JUMPS and element.tag == "sound")
        or (name in _NUMBERS and _NUMBER.fullmatch(value))
        or (name in _CHOICES and _CHOICE.fullmatch(value))
    }


def _mend_direction(measure: Element, direction: Element) -> None:
    """A jump whose words were left out gets the usual ones, and an empty direction goes."""
    direction[:] = [each for each in direction if len(each) or each.tag != "direction-type"]
    if direction.find("direction-type") is not None:
        return
    sounds = direction.findall("sound")
    jumps = [said for name, said in JUMP_WORDS.items() if any(x.get(name) == "yes" for x in sounds)]
    if jumps:
        direction.insert(0, shown := Element("direction-type"))
        SubElement(shown, "words").text = " ".join(jumps)
    else:
        measure[-1:] = sounds
