from typing import TYPE_CHECKING, Annotated

import typer

from archive.commands.options import ArchiveOption
from archive.commands.output import say

if TYPE_CHECKING:
    from archive.web.server import Addresses


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8001,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 is every network.")
    ] = "127.0.0.1",
    url: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="What people type to reach it, behind a proxy."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the link that signs you in.")
    ] = False,
    folder: ArchiveOption = None,
) -> None:
    """Open the archive's web site, signed in, by default on this computer only."""
    from archive.web.server import run_server

    run_server(
        folder, host=host, port=port, url=url, open_browser=not no_browser, on_ready=_announce
    )


def _announce(addresses: "Addresses") -> None:
    say(f"The archive is at {addresses.home} (Ctrl-C stops)")
    if addresses.sign_in:
        say(f"To sign in as the archivist, open: {addresses.sign_in}")
