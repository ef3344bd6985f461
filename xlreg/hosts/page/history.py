"""The models that have been fitted to this data, so that one can be compared and gone back to."""

from collections.abc import Sequence
from typing import TypedDict

from xlreg.catalogue.request import CONFIDENCE
from xlreg.hosts.page.controls import action, button
from xlreg.hosts.page.fields import NAMES, TERMS, Choices, Fields
from xlreg.hosts.page.form import described
from xlreg.render.display import look, shown
from xlreg.render.html.markup import Html, tag
from xlreg.sheet import Sheet, Table, plain_cells
from xlreg.tools.report import SECTIONS
from xlreg.writing import glossary

TITLE = "Earlier models"
_MOST = 20
_FIGURES = (
    glossary.OBSERVATIONS,
    glossary.R_SQUARE,
    glossary.ADJUSTED_R_SQUARE,
    glossary.STANDARD_ERROR,
)
# These change what is said about a model, and not the model.
_ABOUT_OUTPUT = {CONFIDENCE, *(option for section in SECTIONS for option in section.options)}


class Model(TypedDict):
    title: str
    fields: Fields
    figures: list[str]


def with_model(models: Sequence[Model], choices: Choices, sheet: Sheet) -> list[Model]:
    """The newest is first."""
    own = [NAMES[each] for each in choices.report.options if each in NAMES.keys() - _ABOUT_OUTPUT]
    fields = {name: choices.fields.get(name, []) for name in ("report", "y", *own)}
    fields |= {"x": choices.x} if choices.takes_x else {}
    model = Model(title=_title(choices), fields=fields, figures=_figures(sheet))
    return [model, *(each for each in models if each["title"] != model["title"])][:_MOST]


def _title(choices: Choices) -> str:
    response = choices.given.get(TERMS, "").rpartition("~")[0].strip() or choices.y
    terms = ", ".join(filter(None, [*choices.x, choices.more_terms]))
    given = {o: text for o, text in choices.given.items() if o not in {TERMS, *_ABOUT_OUTPUT}}
    model = f"{choices.report.title}: {response}" + f" on {terms}" * bool(terms)
    return "; ".join([model, *(described(option, text) for option, text in given.items())])


def _figures(sheet: Sheet) -> list[str]:
    """From the tables of labels and values at the report's head, where it has them."""
    tables = [each for each in sheet.chapters[0].blocks if isinstance(each, Table) and each.caption]
    pairs = [zip(*map(plain_cells, table.columns[:2]), strict=True) for table in tables]
    found = {label: value for each in pairs for label, value in each}
    values = [(found.get(each.label), each.format) for each in _FIGURES]
    return [shown(value, look(value, kind)) for value, kind in values]


def history_card(models: Sequence[Model], has_current: bool) -> Html:
    if len(models) <= has_current:
        return Html()
    headings = [tag("th", each.label, scope="col") for each in _FIGURES]
    head = tag("tr", tag("th", "Model", scope="col", class_="text"), headings, tag("td"))
    rows = (_row(model, has_current and not at) for at, model in enumerate(models))
    table = tag("table", tag("thead", head), tag("tbody", rows))
    box = tag("div", table, class_="scroll", role="group", aria_label=TITLE, tabindex=0)
    return tag("section", tag("h2", TITLE), box, class_="card chapter")


def _row(model: Model, is_current: bool) -> Html:
    back = button("Go back to it", action("set", fields=model["fields"]), class_="link")
    return tag(
        "tr",
        tag("th", model["title"], scope="row", class_="text long"),
        (tag("td", figure) for figure in model["figures"]),
        tag("td", tag("span", "Shown above", class_="quiet") if is_current else back),
    )
