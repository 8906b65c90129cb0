"""A figure for print, as a download in the visitor's language."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from datasette import Response

from archive.web.files import attachment
from archive.web.request import PageRequest

TYPES = {"pdf": "application/pdf", "svg": "image/svg+xml", "png": "image/png"}


def download(request: PageRequest, name: str, draw: Callable[[Path], None]) -> Response:
    form = request.part("form")
    with tempfile.TemporaryDirectory() as folder:
        draw(path := Path(folder, f"{name}.{form}"))
        return Response(path.read_bytes(), 200, attachment(path.name), TYPES[form])
