"""How the site's values are computed, and how well."""

from functools import cache
from pathlib import Path

from datasette import Response
from markdown_it import MarkdownIt
from markupsafe import Markup

from archive.web.request import PageRequest
from query.classifiers.report import SEVERAL_OUTCOMES

MEASURED = Path(__file__).parents[1] / "classifiers.md"  # Sections of docs/benchmarks.md.
_CRAWLERS_STAY_OUT = (
    "/archive",
    "/compare",
    "/*?",
    "/item/*/",
    "/families/*.",
)  # Endless, or costly.


def methods(request: PageRequest) -> Response:
    return request.html(
        "methods.html",
        measured=_measured(),
        classifiers=request.archive.classifiers(),
        outcomes=SEVERAL_OUTCOMES,
    )


def robots(request: PageRequest) -> Response:
    rules = [f"Disallow: {path}" for path in _CRAWLERS_STAY_OUT] + ["Allow: /?page="]
    return Response.text(
        "\n".join(["User-agent: *", *(rules if request.site.publication else ["Disallow: /"]), ""])
    )


@cache
def _measured() -> dict[str, Markup]:
    """The file's sections, by heading."""
    _, *sections = MEASURED.read_text(encoding="utf-8").split("\n## ")
    return {title: _as_html(text) for title, _, text in (s.partition("\n") for s in sections)}


def _as_html(markdown: str) -> Markup:
    html = MarkdownIt("js-default").render(markdown)
    scrolling = html.replace("<table>", '<div class="scroll" tabindex="0"><table>')
    return Markup(scrolling.replace("</table>", "</table></div>"))
