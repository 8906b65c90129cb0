"""Opens the desktop's browser at an address that other users of the computer must not see."""

import html
import os
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def has_display() -> bool:
    """Without one, `webbrowser` would take over the terminal. $BROWSER names a way of its own."""
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return named or sys.platform in ("win32", "darwin")


@contextmanager
def opened_in_browser(url: str) -> Iterator[None]:
    """Anyone can read a command line, so the browser is given a private file that leads on."""
    with tempfile.TemporaryDirectory(prefix="fones-", ignore_cleanup_errors=True) as folder:
        page, address = Path(folder, "sign-in.html"), html.escape(url)
        page.touch(0o600)
        page.write_text(
            f'<!DOCTYPE html><meta charset="utf-8"><title>Fones</title>'
            f'<meta http-equiv="refresh" content="0; url={address}"><a href="{address}">Fones</a>',
            encoding="utf-8",
        )
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield
