"""The controls that come from the data: its sheets, its columns, and terms that could be added."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from xlreg.api import ColumnView, TableView
from xlreg.hosts.page.controls import action, button, notice
from xlreg.hosts.page.fields import TERMS, Choices
from xlreg.hosts.page.form import menu
from xlreg.markup import Html, joined, tag

_MOST_SUGGESTIONS = 5
# With more columns than this, ticking them one by one is a chore.
_FEW_COLUMNS = 4


def sheet_picker(sheets: Sequence[str]) -> Html:
    if len(sheets) < 2:
        return Html()
    control = tag("select", menu([(name, name) for name in sheets]), id="sheet", name="sheet")
    return tag("div", tag("label", "Sheet", for_="sheet"), control, class_="field")


def column_pickers(view: TableView, choices: Choices) -> Html:
    columns, others = view.columns, [(name, name) for name in view.other_headings]
    way = "across" if view.row_word == "row" else "down"
    turned = tag("optgroup", menu(others), label=f"If the data runs {way}") if others else None
    names = [(column.reference, column.name) for column in columns]
    headings = [(each.name, each.name) for each in columns if each.has_heading]
    y = tag(
        "div",
        tag("label", "Y ", tag("span", "what you want to predict", class_="quiet"), for_="y"),
        tag("select", menu([("", "Choose a column"), *names]), turned, id="y", name="y"),
        class_="field",
    )
    ticks = [_tick(each, at) for at, each in enumerate(columns) if each.reference != choices.y]
    every = [column.reference for column in columns if column.kind == "number"]
    shortcuts = (
        button("Tick all numbers", action("set", fields={"x": every}), id="x-all"),
        button("Clear", action("set", fields={"x": []}), id="x-none"),
    )
    x = tag(
        "fieldset",
        tag("legend", "X ", tag("span", "what you predict it from", class_="quiet")),
        tag("div", ticks or tag("p", "There is no other column.", class_="quiet"), class_="ticks"),
        tag("div", shortcuts, class_="chips") if len(columns) > _FEW_COLUMNS else None,
        hidden=not choices.takes_x,
        class_="field",
    )
    return joined([y, x, tag("datalist", menu(headings), id="headings")])


def _tick(column: ColumnView, at: int) -> Html:
    box = tag("input", type="checkbox", id=f"x-{at}", name="x", value=column.reference)
    kind = tag("span", column.kind, class_="quiet", aria_hidden="true")
    return tag("label", box, column.name, kind, class_="tick")


def doubled_notice(view: TableView, choices: Choices) -> Html:
    """Offers to untick an X that a term also transforms, as with prices beside their returns."""
    for column in view.read_terms(choices.more_terms, choices.y).replaced:
        if column.reference in choices.x:
            rest = [name for name in choices.x if name != column.reference]
            untick = button(f"Untick {column.name}", action("set", fields={"x": rest}))
            return notice(
                f"{column.name} is in the model twice",
                tag("p", "It is ticked, and More terms uses it. To fit only the term, untick it."),
                tag("div", untick, class_="answers"),
                level="question",
            )
    return Html()


def suggestions(columns: Sequence[ColumnView], choices: Choices) -> Html:
    ticked = [column for column in columns if column.name in choices.x]
    unused = (term for term in _terms(ticked) if term not in choices.more_terms)
    return joined(
        button(f"+ {term}", action("answer", setting=TERMS.name, value=term))
        for term in islice(unused, _MOST_SUGGESTIONS)
    )


def _terms(ticked: Sequence[ColumnView]) -> Iterator[str]:
    numeric = [each.term for each in ticked if each.kind == "number"]
    usable = [each.term for each in ticked if each.kind in ("number", "category")]
    yield from (f"{name}^2" for name in numeric[:2])
    yield from (f"{one}*{other}" for one, other in combinations(usable[:3], 2))
