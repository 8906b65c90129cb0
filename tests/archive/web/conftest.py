"""One demo archive and one publication of it, shared by all the tests of the site."""

import asyncio
import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from archive import Archive
from archive.demo.collection import study, write_collection
from archive.web.server import App

HOSTILE = "<img src=x onerror=alert(1)>\"'</script>{x}"


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Read it, and change only `own_copy`. One item's every field is markup."""
    folder = tmp_path_factory.mktemp("site") / "working"
    collection = write_collection(folder / "files")
    with Archive(folder, create=True) as archive:
        archive.ingest(collection.recordings, metadata=collection.metadata)
        fields = ("title", "performer", "place", "makam", "instrument", "date", "lyrics", "notes")
        archive.edit("Zeytin oyunu", dict.fromkeys((*fields, HOSTILE), HOSTILE), new_fields=True)
        study(archive)
        archive.publish(folder.with_name("public"), name="Test Archive", contact="a@example.org")
        names = {
            "song": collection.hummed_title,
            "variant": "Hasat türküsü",
            "hostile": "Zeytin oyunu",
            "restricted": "Ayrılık ağıdı",
            "described": "Çoban ezgisi",
            "track": "Το πηγάδι",
            "unlabelled": "Ninni",
        }
        ids = {key: archive.item(name).id for key, name in names.items()}
    public = folder.with_name("public")
    return SimpleNamespace(folder=folder, public=public, markup=HOSTILE, **vars(collection), **ids)


@pytest.fixture(scope="session")
def pages(demo):
    item = f"/item/{demo.song}"
    return [
        *("/", "/?q=synthetic&decade=1960s", "/?q=zzzz", "/hum", "/analyse", "/methods"),
        *(item, f"{item}/similar", f"{item}/motif?label=A", f"/families/{demo.song}", "/families"),
        *(f"/item/{each}" for each in (demo.variant, demo.hostile, demo.described, demo.track)),
        *("/compare", f"/compare?a={demo.song}&b=synthetic", "/compare/groups?field=place"),
        *(f"/compare?a={demo.song}&b={demo.hostile}", "/clusters?field=place", "/clusters/1"),
        *("/archive", "/archive/catalogue"),
    ]


@pytest.fixture
def own_copy(demo, tmp_path):
    return shutil.copytree(demo.folder, tmp_path / "copy")


class Visitor:
    """A client of the application, in this process. It signs in to a working archive."""

    def __init__(self, loop, folder, reach=None, *, signed_in=True):
        self.app, self.run = App(folder, reach), loop.run
        transport, url = httpx.ASGITransport(self.app), reach and reach.url
        self.client = httpx.AsyncClient(
            transport=transport, base_url=url or "http://localhost:8001"
        )
        if signed_in and self.app.sign_in_path:
            self.sign_in()

    def get(self, path, **options):
        return self.run(self.client.get(path, **options))

    def post(self, path, **options):
        return self.run(self.client.post(path, **options))

    def sign_in(self):
        assert self.get(self.app.sign_in_path).status_code == 302
        return self


@pytest.fixture
def visit():
    with asyncio.Runner() as loop:
        yield lambda *arguments, **options: Visitor(loop, *arguments, **options)


@pytest.fixture
def serve():
    """Serves a folder on a free loopback port; gives its address and the application."""
    with ExitStack() as servers:
        yield lambda folder: servers.enter_context(_serving(App(folder)))


@contextmanager
def _serving(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", app
        server.should_exit = server.force_exit = True
        thread.join()
