"""`publish` says what it changes."""

import getpass
from dataclasses import replace


def files_of(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def test_a_dry_run_says_what_a_publication_then_does(archive, write_tune, command, tmp_path):
    archive.ingest(*(write_tune(f"{name}.mid", seed) for seed, name in enumerate("abcd")))
    first, second, third, fourth = (
        archive.edit(f"{name}.mid", {"title": name, "lyrics": "la", "access": "public"}).id
        for name in "abcd"
    )
    archive.edit(fourth, {"embargo": "2999-01-01"})
    folder = tmp_path / "public"
    told = command("publish", folder, "--dry-run").stdout
    assert (
        f"released by {getpass.getuser()} at {archive.history()[-1].made_at} UTC (entry 1" in told
    )
    assert "under an embargo until 2999-01-01" in told
    assert not folder.exists()
    assert {(x.id, x.entry) for x in archive.publish(folder).releases} == {
        (first, 1),
        (second, 2),
        (third, 3),
    }

    archive.edit(first, {"access": "restricted"})
    archive.edit(second, {"access": "metadata"})
    archive.edit(third, {"place": "Baf"})
    archive.edit(fourth, {"embargo": None})
    before = files_of(folder)
    planned = archive.publish(folder, dry_run=True)
    assert files_of(folder) == before
    assert {(x.id, x.sound, x.fields) for x in planned.releases} == {
        (third, False, ("place",)),
        (fourth, True, ("title", "lyrics")),
    }
    assert {(x.id, x.whole, x.sound, x.fields) for x in planned.withdrawals} == {
        (first, True, True, ("title", "lyrics")),
        (second, False, True, ("lyrics",)),
    }
    assert archive.publish(folder) == replace(planned, dry_run=False)
    (again,) = command("publish", folder, "--json").json
    assert (again["releases"], again["withdrawals"], again["with_sound"]) == ([], [], 2)
