"""A report as HTML: its head with the overview beside it, and then each of its chapters."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from xlreg.markup import Content, Html, joined, tag
from xlreg.phrases import capitalized
from xlreg.render import colours
from xlreg.render.html.charts import chart_html
from xlreg.render.html.tables import table_html
from xlreg.sheet import Block, Chapter, Chart, Document, Flag, Overview, Table, Text

# The controls that stand beside a table, given the table and its name.
Tools = Callable[[Table, str], Content]
# The columns of the ToolPak's first two tables, which leave room for the chart beside them both.
_STATISTICS_WIDTH, _ANOVA_WIDTH = 2, 6


def report_html(document: Document, tools: Tools = lambda table, name: None) -> Html:
    return joined(
        _chapter(chapter, at, Overview() if at else document.overview, tools)
        for at, chapter in enumerate(document.chapters)
    )


def contents_html(document: Document) -> Html:
    return joined(
        tag("a", _in_sentence_case(chapter.title), href=f"#{anchor(at)}")
        for at, chapter in enumerate(document.chapters)
    )


def _in_sentence_case(title: str) -> str:
    """A title in lower case, but for a lone capital such as the F of PARTIAL F TESTS."""
    text = re.sub(r"\w{2,}|\bA\b", lambda word: word[0].lower(), title)
    return capitalized(text)


def colour_styles() -> str:
    """The colours that the workbook has too, as CSS."""
    named = {
        "title": colours.TITLE,
        "heading": colours.HEADING_FILL,
        "panel": colours.PANEL_FILL,
        "link": colours.LINK,
    }
    variables = "".join(f"--{name}:{colour};" for name, colour in named.items())
    levels = (
        f".{level.lower()}{{color:{text};background:{fill}}}"
        for level, (text, fill) in colours.LEVELS.items()
    )
    return f":root{{{variables}}}{''.join(levels)}"


def anchor(place: int) -> str:
    return f"chapter-{place + 1}"


def _chapter(chapter: Chapter, place: int, overview: Overview, tools: Tools) -> Html:
    widths = [block.width for block in chapter.blocks if isinstance(block, Table)]
    is_tall = (
        overview.chart
        and len(widths) > 1
        and widths[0] <= _STATISTICS_WIDTH
        and widths[1] <= _ANOVA_WIDTH
    )
    style = "blocks tall-chart" if is_tall else "blocks"
    blocks = tag("div", _blocks(chapter, tools), _overview(overview), class_=style)
    return tag("section", tag("h2", chapter.title), blocks, id=anchor(place), class_="card chapter")


def _blocks(chapter: Chapter, tools: Tools) -> Iterator[Html]:
    for are_charts, blocks in groupby(chapter.blocks, lambda block: isinstance(block, Chart)):
        shown = list(filter(None, (_block(block, chapter.title, tools) for block in blocks)))
        yield tag("div", shown, class_="charts") if are_charts else joined(shown)


def _block(block: Block, chapter: str, tools: Tools) -> Html | None:
    if isinstance(block, Chart):
        return chart_html(block)
    is_new = block.title and block.title.casefold() != chapter.casefold()
    title = tag("h3", block.title) if is_new else None
    if isinstance(block, Table):
        name = block.caption or block.title or chapter
        return tag("div", title, table_html(block, name), tools(block, name), class_="table")
    if isinstance(block, Text) and (title or block.paragraphs):
        return tag("div", title, _paragraphs(block.paragraphs), class_="prose")
    return None


def _overview(overview: Overview) -> Iterator[Html]:
    if overview.paragraphs:
        yield tag("div", _paragraphs(overview.paragraphs), class_="overview")
    if overview.chart:
        yield tag("div", chart_html(overview.chart), class_="main-chart")


def _paragraphs(paragraphs: Iterable[str | Flag]) -> Iterator[Html]:
    for paragraph in paragraphs:
        yield flag_html(paragraph) if isinstance(paragraph, Flag) else tag("p", paragraph)


def flag_html(flag: Flag) -> Html:
    return tag("p", tag("b", f"{flag.level}: "), flag.text, class_=f"flag {flag.level.lower()}")
