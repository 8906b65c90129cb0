import json
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from archive import FonesError
from archive.commands.app import application

AWKWARD = "_$\\frac{ <b> & \x1b[31m$"


def run(*arguments):
    done = CliRunner().invoke(application(), list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def test_similar_answers_each_input_in_order(notated, command):
    good, bad = command("similar", "twin", "nothing", "--top", 2, "--json", status=1).json
    assert (good["source"], good["found"], len(good["matches"])) == ("twin", True, 2)
    assert good["matches"][0]["title"] == "Rast0"
    assert set(good["matches"][0]["scores"]) == {"melody", "motif", "tonal", "timbre"}
    assert set(bad) == {"source", "error"}


@pytest.mark.parametrize(
    ("arguments", "text", "key"),
    [
        (("similar", "twin", "--top", 3), "tonal", "matches"),
        (("compare", "Rast0", "twin"), "with the second moved by", "histograms"),
        (("compare", "--by", "makam"), "over 0.5", "distributions"),
        (("compare", "--by", "performer"), "itself", "distributions"),
        (("train", "makam"), "chance", "trials"),
        (("cluster", "--by", "makam"), "silhouette", "curve"),
        (("families",), "twin", "families"),
        (("families", "Rast0"), "as usual", "stack"),
        (("families", "Rast0", "--move-to", "Segah0"), "by hand", "family"),
    ],
)
def test_each_has_a_table_json_and_a_figure_with_users_text(
    notated, tmp_path, arguments, text, key
):
    for item in ("Rast0", "Rast1", "Segah0", "twin"):
        notated.edit(item, {"title": AWKWARD, "makam": AWKWARD, "performer": AWKWARD + item})
    notated.edit("twin", {"title": AWKWARD + "twin"})
    printed = run(*arguments, "--plot", tmp_path / "figure.svg")
    assert text in printed
    assert "\x1b" not in printed
    ElementTree.parse(tmp_path / "figure.svg")
    assert "_$\\frac{" in (tmp_path / "figure.svg").read_text("utf-8")
    assert json.loads(run(*arguments, "--json"), parse_constant=pytest.fail)[key]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("cluster", "--plot", "tape.wav"), "must end in .pdf"),
        (("cluster", "--plot", "nowhere/figure.png"), "no such folder"),
        (("cluster", "--by", "colour"), "no field 'colour'"),
        (("compare", "twin"), "name two items"),
        (("families", "--detach"), "name the items"),
        (("train", "makam", "--forget"), "has not been trained"),
    ],
)
def test_a_mistake_is_refused_before_any_work(notated, arguments, message):
    with pytest.raises(FonesError, match=message):
        run(*arguments)
    assert notated.clustering() is None


@pytest.mark.parametrize(
    "arguments",
    [
        ("similar", "twin"),
        ("compare", "twin", "Rast0"),
        ("compare", "--by", "performer"),
        ("compare", "--by", "performer", "Zehra", "P1"),
        ("train", "performer"),
        ("cluster", "--by", "performer", "--k", 2),
        ("families",),
        ("families", "twin"),
    ],
)
def test_no_figure_names_a_hidden_person(notated, tmp_path, arguments):
    notated.edit_many({"performer": "Zehra"}, where={"performer": "P0"})
    notated.edit("Rast0", {"title": "Zehra'nın türküsü"})
    notated.name_family("twin", "Zehra's tune")
    notated.people.edit("Zehra", public_name="Nobody")
    run(*arguments, "--plot", path := tmp_path / "figure.svg")
    assert "Zehra" not in path.read_text("utf-8")
    assert "Nobody" in path.read_text("utf-8")
