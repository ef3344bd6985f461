"""The models that have been fitted to this data, so that one can be compared and gone back to."""

from collections.abc import Sequence
from typing import TypedDict

from xlreg.api import REPORTS, SETTINGS, Document, TableView, key_figures
from xlreg.hosts.page.controls import action, button
from xlreg.hosts.page.fields import NAMES, TERMS, Choices, Fields
from xlreg.hosts.page.form import described
from xlreg.markup import Html, tag

TITLE = "Earlier models"
_MOST = 20
# These change what is said about a model, and not the model.
_ABOUT_OUTPUT = set(REPORTS["report"].options) - set(SETTINGS.values())


class Model(TypedDict):
    title: str
    fields: Fields
    figures: dict[str, str]


def with_model(
    models: Sequence[Model], choices: Choices, view: TableView, document: Document
) -> list[Model]:
    """The newest is first."""
    own = [NAMES[each] for each in choices.report.options if each in NAMES.keys() - _ABOUT_OUTPUT]
    fields = {name: choices.fields.get(name, []) for name in ("report", "y", *own)}
    fields |= {"x": choices.x} if choices.takes_x else {}
    model = Model(title=_title(choices, view), fields=fields, figures=key_figures(document))
    return [model, *(each for each in models if each["title"] != model["title"])][:_MOST]


def _title(choices: Choices, view: TableView) -> str:
    response, more_terms, _ = view.read_terms(choices.more_terms, choices.y)
    terms = ", ".join(filter(None, [*choices.x, more_terms]))
    given = {o: text for o, text in choices.given.items() if o not in {TERMS, *_ABOUT_OUTPUT}}
    model = f"{choices.report.title}: {response}" + f" on {terms}" * bool(terms)
    return "; ".join([model, *(described(option, text) for option, text in given.items())])


def history_card(models: Sequence[Model], has_current: bool) -> Html:
    if len(models) <= has_current:
        return Html()
    headings = [tag("th", name, scope="col") for name in models[0]["figures"]]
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
        (tag("td", figure) for figure in model["figures"].values()),
        tag("td", tag("span", "Shown above", class_="quiet") if is_current else back),
    )
