from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from query.families.belief import Standing, confidence, kinship, melody_score
from query.families.grouping import SAMPLE, Grouping, keep_ids
from query.families.reach import diffuse, kinships

PAIRS = st.sampled_from(list(combinations("abcdefgh", 2)))


def clique(items, likeness=0.3):
    return dict.fromkeys(combinations(items, 2), likeness)


def reaches_of(pairs):
    links = {}
    for (first, second), likeness in pairs.items():
        links.setdefault(first, {})[second] = links.setdefault(second, {})[first] = likeness
    return diffuse(sorted(links), links, {})


def group(pairs, truth=None, **said):
    def likenesses(firsts, seconds):
        crossed = [(min(x, y), max(x, y)) for x in firsts for y in seconds]
        return [(truth or pairs).get(each, 0.05) for each in crossed]

    grouping = Grouping(likenesses, **said)
    if pairs:
        grouping.join_kin(kinships(reaches_of(pairs)))
    grouping.join_alike(pairs)
    return grouping.families


def test_weak_links_make_no_family():
    assert group(clique("ab") | {("b", "c"): 0.13, ("d", "e"): 0.13}) == [["a", "b"]]


def test_variants_that_are_little_alike_are_kin_through_those_between():
    pairs = clique("abcd") | clique("bcde")
    assert group(pairs) == [list("abcde")]
    reaches = reaches_of(pairs | clique("xy"))
    own, far, other = (Standing(reaches[each], family) for each, family in ("a1", "e1", "x2"))
    assert (
        confidence(melody_score(0.12, own, far)) > 0.5 > confidence(melody_score(0.12, own, other))
    )
    assert kinship(own.reach, own.reach) == pytest.approx(1, abs=0.01)


def test_a_medley_does_not_join_two_families():
    medley = {(each, "z"): 0.22 for each in "abcdefghijklmn"}
    found = group(clique("abcdefg") | clique("hijklmn") | medley)
    assert len(found) == 2
    assert not any({"a", "h"} <= set(each) for each in found)


def test_an_unsplit_tape_does_not_join_its_songs():
    assert group({("a", "t"): 0.4, ("b", "t"): 0.35, ("c", "t"): 0.3}) in (
        [[x, "t"]] for x in "abc"
    )


def test_a_family_of_hundreds_stays_whole_though_each_links_only_its_nearest():
    ids = [f"{number:03}" for number in range(300)]
    links = {(ids[at], ids[at + step]): 0.3 for step in range(1, 6) for at in range(300 - step)}
    assert group(links, truth=clique(ids, 0.22)) == [ids]


@pytest.mark.parametrize(("within", "count"), [(0.13, 1), (0.3, 2)])
def test_two_large_groups_are_one_if_nearly_as_alike_as_each_is_within(within, count):
    own, other = ([f"{letter}{number:02}" for number in range(20)] for letter in "ab")

    def likenesses(firsts, seconds):
        if len(firsts) <= SAMPLE:  # While the groups form, the nearest are measured.
            return [0.3]
        return [within if firsts[0][0] == seconds[0][0] else 0.11]

    grouping = Grouping(likenesses)
    grouping.join_kin((clique(own, 1.0) | clique(other, 1.0)).items())
    grouping.join_alike({(own[0], other[0]): 0.22})
    assert len(grouping.families) == count


@given(
    st.dictionaries(PAIRS, st.floats(0.1, 0.6)),
    st.lists(st.integers(0, 2), min_size=5, max_size=5),
    st.sets(PAIRS),
)
def test_what_a_person_says_holds(pairs, tunes, said):
    tune = dict(zip("abcde", tunes, strict=True))
    said = {pair: tune[pair[0]] == tune[pair[1]] for pair in said if tune.keys() >= set(pair)}
    found = group(
        pairs, same=[x for x in said if said[x]], different=[x for x in said if not said[x]]
    )
    for pair, same in said.items():
        assert any(set(pair) <= set(each) for each in found) == same
    members = [each for family in found for each in family]
    assert len(members) == len(set(members))


def test_an_id_goes_to_the_larger_part_unless_the_smaller_was_named():
    parts, before = (
        [["ia", "ib"], ["ic", "id", "ie"]],
        dict.fromkeys(["ia", "ib", "ic", "id", "ie"], "fa"),
    )
    assert keep_ids(parts, {}, before, {"fa"}.__contains__) == ["fb", "fa"]
    assert keep_ids(parts, {"ib": "fa"}, before, {"fa"}.__contains__) == ["fa", "fc"]
