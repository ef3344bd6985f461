"""How the page's buttons, and a change of data, change its fields."""

from collections.abc import Sequence

from xlreg.api import ALL_ROWS, REPORTS, SETTINGS
from xlreg.hosts.page.examples import Example
from xlreg.hosts.page.fields import NAMES, TERMS, TICKED, Choices, Fields, first_fields

_EXCLUDE, _KEEP = SETTINGS["exclude"], SETTINGS["keep"]


def answered(choices: Choices, setting: str, value: str) -> Fields:
    option = choices.report.option(setting)
    name = NAMES[option]
    entry = choices.text(name)
    if option is TERMS:
        return {name: [f"{entry}, {value}" if choices.has_more_terms else entry + value]}
    if option.kind.endswith("tick"):
        is_on = option.read(value)
        return {name: [TICKED] if is_on else [] if option.kind == "tick" else ["FALSE"]}
    changes = {name: [option.answered(entry, value)]}
    if option is _EXCLUDE and value.isdigit():
        changes |= without_row(choices, int(value), _KEEP.name)
    return changes


def without_row(choices: Choices, row: int, setting: str = _EXCLUDE.name) -> Fields:
    """Takes the row out of a list of rows, splitting a run that has it."""
    named = SETTINGS[setting].read(choices.text(setting))
    runs: Sequence[range] = [run.numbers for run in named]
    if named == ALL_ROWS or not any(row in run for run in runs):
        return {}
    halves = [
        (range(r.start, min(r.stop, row)), range(max(r.start, row + 1), r.stop)) for r in runs
    ]
    rest = [run for pair in halves for run in pair if run]
    return {setting: [", ".join(f"{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in rest)]}


def for_new_data(same_columns: bool) -> Fields:
    """Row numbers never carry over to other data. The model does, if the headings are the same."""
    first = first_fields()
    if same_columns:
        return {name: first[name] for name in (_EXCLUDE.name, _KEEP.name)}
    sections = {NAMES[option] for report in REPORTS.values() for option in report.sections}
    return {name: texts for name, texts in first.items() if name not in sections}


def for_example(example: Example) -> Fields:
    return first_fields() | {"report": [next(iter(REPORTS))]} | dict(example.fields)
