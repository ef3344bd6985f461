"""A dialog's fields as a report's entries, and a question as new values for those fields."""

from collections.abc import Sequence
from typing import Any

from xlreg.api import REPORTS, Entries, Option
from xlreg.errors import Question


def given_entries(command: str, fields: Sequence[Any]) -> Entries:
    """`fields` has each option's name and then its tick or its text."""
    options = _options(command)
    return {
        name: str(entry).splitlines() if options[name].kind == "texts" else entry
        for name, entry in zip(fields[::2], fields[1::2], strict=True)
        # A clear tick leaves the default: a clear Labels box still finds headings that are text.
        if entry or (entry is False and options[name].default is True)
    }


def question_reply(command: str, question: Question, given: Entries) -> list[float | int | str]:
    """As XlregQuestions.bas reads it."""
    options = _options(command)
    reply: list[float | int | str] = ["question", str(question)]
    for label, name, value in question.answers:
        if option := options.get(name):
            entry = option.answered(given.get(name), value)
            # A tick or a drop-down list takes only its own values, however the answer is spelled.
            is_fixed = option.kind == "choice" or option.kind.endswith("tick")
            reply += [label, name, option.read(entry) if is_fixed else entry]
    return reply


def _options(command: str) -> dict[str, Option[Any]]:
    return {option.name: option for option in REPORTS[command].options}
