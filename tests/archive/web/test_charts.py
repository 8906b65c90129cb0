import re

import numpy as np
import pytest

from archive.demo.tunes import compose, perform
from archive.queries.answers import Match
from archive.web.charts.melody import overlay_plot, parts_of
from archive.web.charts.plot import Axis, line


def test_a_line_breaks_at_rests_and_keeps_only_its_corners():
    heights = [0, 0, 0, 1, np.nan, 0.5, 0.5]
    assert line(np.arange(7) / 20, heights) == "M0 1000 2000 1000 3000 0M5000 500 6000 500"


def test_parts_are_cut_to_the_item_and_timed_from_its_start():
    shown = [{"start_s": start, "end_s": start + 8, "label": "A"} for start in (0, 8, 16)]
    assert [(each.start_s, each.end_s) for each in parts_of(shown, Axis(10, 20))] == [
        (0, 6),
        (6, 10),
    ]


@pytest.mark.parametrize("sung_s", [(8, 15), (0, 21)])
def test_the_matching_part_of_a_query_lies_over_the_passage(sung_s):
    tune = compose(3, form="ABCDEF")
    query = perform(tune.varied(transposition_cents=400, tempo_ratio=1.25)).between(*sung_s)
    match = Match("i", None, None, 1, 1, 10, 18.75, 400, 1.25, {})
    drawn = [
        np.array(re.findall(r"(-?\d+) (-?\d+)", path), float).T
        for path in overlay_plot(query, perform(tune), match).paths.values()
    ]
    passage, over = (np.interp(np.arange(0, 20_000, 100), *points) for points in drawn)
    assert np.mean(abs(passage - over) < 5) > 0.85
