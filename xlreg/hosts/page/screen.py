"""All that the page shows for a file and the fields, as the HTML of its regions."""

import json
import traceback
from dataclasses import dataclass, field
from functools import lru_cache

from xlreg import api
from xlreg.api import DataFile, Document, Table
from xlreg.errors import Question, XlregError
from xlreg.hosts.page import capacity, history, pickers, preview
from xlreg.hosts.page.controls import action, button, notice
from xlreg.hosts.page.fields import Choices
from xlreg.hosts.page.form import given_summaries
from xlreg.markup import Html, joined, tag

Regions = dict[str, str]


@dataclass
class Memory:
    """What the script keeps between requests, so that it outlives a Python that is stopped."""

    sheet: str = ""
    headings: list[str] = field(default_factory=list)
    credit: str = ""
    models: list[history.Model] = field(default_factory=list)
    chapters: list[str] = field(default_factory=list)


def report_of(file: DataFile, choices: Choices, live: bool = False) -> Document:
    """The last one is kept, for a copy of one of its tables or for its workbook."""
    return _run(file, json.dumps(choices.spec(live)))


@lru_cache(maxsize=1)
def _run(file: DataFile, spec: str) -> Document:
    return api.run_report(json.loads(spec), file)


def screen(file: DataFile, choices: Choices, memory: Memory) -> Regions:
    """A report that is shown joins the memory's models."""
    regions: Regions = {"source": pickers.sheet_picker(api.sheet_names(file)), "contents": ""}
    view = document = None
    try:
        view = api.view_table(file, choices.spec())
        choices = choices.among([column.reference for column in view.columns])
        regions |= {
            "columns": pickers.column_pickers(view, choices),
            "suggestions": pickers.suggestions(view.columns, choices),
            "notice": pickers.doubled_notice(view, choices),
            "credit": tag("p", memory.credit, class_="quiet") if memory.credit else "",
        }
        if choices.is_complete:
            document = report_of(file, choices)
            regions |= {"report": _report(document), "contents": api.contents_html(document)}
            memory.models = history.with_model(memory.models, choices, view, document)
            memory.chapters = [chapter.title for chapter in document.chapters]
        else:
            regions["report"] = _prompt(choices)
    except Question as question:
        regions["report"] = preview.question_card(question, view)
    except Exception as error:
        regions["report"] = refusal("There is no report yet", error)
    if "columns" in regions and view:
        left_out = preview.left_out_of(view, document)
        regions |= {
            "extent": preview.extent(view, left_out),
            "preview": preview.preview(view, left_out),
        }
    regions["history"] = history.history_card(memory.models, bool(regions["contents"]))
    if regions["history"] and regions["contents"]:
        regions["contents"] += tag("a", history.TITLE, href="#history")
    return regions | given_summaries(choices)


def _report(document: Document) -> Html:
    places = {table: at for at, table in enumerate(document.tables)}

    def copier(table: Table, name: str) -> Html:
        does = action("copy", table=places[table])
        return button("Copy", does, class_="link", aria_label=f"Copy {name}")

    return api.report_html(document, copier)


def _prompt(choices: Choices) -> Html:
    if choices.y:
        return notice("Now tick the X", tag("p", f"Tick the columns that may explain {choices.y}."))
    return notice("Choose Y", tag("p", "Under Model, choose the column that you want to predict."))


def refusal(title: str, error: Exception) -> Html:
    """For any error at all, since a page that only stops would tell the user nothing."""
    if isinstance(error, XlregError):
        content = tag("p", str(error))
    elif isinstance(error, MemoryError):
        content = tag("p", f"The browser has run out of memory. {capacity.TOO_LARGE}")
    else:
        advice = (
            "This is a fault in xlreg. Your data and settings are kept: try another setting, and "
            "send the details to whoever gave you this page."
        )
        details = tag("pre", "".join(traceback.format_exception(error)))
        content = joined([tag("p", advice), tag("details", tag("summary", "Details"), details)])
    return notice(title, content, level="refusal")
