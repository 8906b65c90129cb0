from typing import TYPE_CHECKING, Annotated

import typer

import archive
from archive.commands.options import ArchiveOption, ItemsArgument, JsonOption
from archive.commands.output import answer_each, clock, say, say_table

if TYPE_CHECKING:
    from archive.splitting.tape import Song, Split


def split(
    tapes: ItemsArgument,
    accept: Annotated[
        bool, typer.Option("--accept", help="Make the songs items. The file is not touched.")
    ] = False,
    channels: Annotated[
        bool, typer.Option("--channels", help="Split it into its channels or streams, not in time.")
    ] = False,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Propose the songs on a long tape, and make them items."""
    with archive.Archive(folder) as opened:
        answer_each(
            tapes,
            lambda tape: opened.split(tape, accept=accept, channels=channels),
            (lambda found: found.as_json()) if json else None,
            lambda found: _print(found, " --channels" * channels),
        )


def _heard(song: "Song") -> str:
    named = song.channels._asdict().items() if song.channels else ()
    return ", ".join(f"{name} {number}" for name, number in named if number)


def _print(found: "Split", option: str) -> None:
    tape, songs = found.tape, found.songs
    if not tape.is_container and len(songs) < 2:
        say(f"{tape.title}: {'one song' if songs else 'no music'} heard; nothing to split")
        return
    count = f"{len(songs)} song{'s' * (len(songs) != 1)}"
    say(f"{tape.title}: {f'split into {count}' if tape.is_container else f'{count} proposed'}")
    say_table(
        (
            (
                "",
                number,
                clock(song.start_s),
                clock(song.end_s),
                song.id or "",
                song.title or "",
                _heard(song),
            )
            for number, song in enumerate(songs, 1)
        ),
        right={1, 2, 3},
    )
    if not tape.is_container:
        say(f"To make them items:    archive split {tape.id}{option} --accept")
    if tape.is_whole and not option:
        say(f"To adjust in Audacity: archive labels export items {tape.id} songs.txt")
