"""An option, declared once for the command line's flag and the dialog's and the page's field."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any, Generic, TypeVar

from xlreg.catalogue.converters import Confidence, Control, converter, filled_cells
from xlreg.data.cells import as_text
from xlreg.data.names import folded, suggestion
from xlreg.errors import XlregError
from xlreg.phrases import quoted
from xlreg.settings import KINDS, FitKind, Settings

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Option(Generic[T]):
    """`type` chooses the converter. `group` and `label` place the option in a dialog."""

    name: str
    type: Any
    default: T
    group: str
    label: str
    help: str

    @property
    def flag(self) -> str:
        """Its name after two hyphens on the command line, and in a cell function's settings."""
        return self.name.replace("_", "-")

    @property
    def kind(self) -> Control:
        return converter(self.type).kind

    @property
    def choices(self) -> tuple[str, ...]:
        return converter(self.type).choices

    @property
    def first_entry(self) -> bool | str:
        """What its field holds before the user changes it."""
        if self.kind.endswith("tick"):
            return bool(self.default)
        if isinstance(self.default, int | float):
            return f"{self.default * (100 if self.type is Confidence else 1):g}"
        return self.default if isinstance(self.default, str) else ""

    def answered(self, entry: object, value: str) -> str:
        """The entry once a question has been answered with `value`. A list keeps what it had."""
        earlier = filled_cells(entry, self.label) if self.kind == "list" else ()
        return ", ".join([*map(as_text, earlier), value])

    def read(self, entry: object, name: str = "") -> T:
        """An entry that is empty gives the default. Messages use `name`, or else the label."""
        cells = filled_cells(entry, name := name or self.label)
        return converter(self.type).read(cells, name) if cells else self.default


def tick(name: str, group: str, label: str, help: str) -> Option[bool]:
    return Option(name, bool, False, group, label, help)


SETTINGS: dict[str, Option[Any]] = {
    each.name: Option(each.name, each.type, each.default, **each.metadata)
    for each in fields(Settings)
}
# A cell function has an argument for each of the others.
CELL_SETTINGS = {
    each.flag: each for each in SETTINGS.values() if each.name not in ("terms", "constant_is_zero")
}


def settings_for(*kinds: FitKind, without: Collection[str] = ()) -> list[Option[Any]]:
    """The settings of a report that fits least squares and those other kinds of model."""
    unused = {*KINDS.keys() - kinds, *without}
    return [option for name, option in SETTINGS.items() if name not in unused]


def settings_in_cell(given: object, options: Collection[Option[Any]] = ()) -> dict[str, Any]:
    """The values in a text such as "labels=TRUE", with semicolons between its entries.

    `options` are those that this function takes beside the settings.
    """
    known = CELL_SETTINGS | {option.flag: option for option in options}
    entries: dict[Option[Any], list[str]] = {}
    for cell in filled_cells(given, "settings"):
        if not isinstance(cell, str):
            raise XlregError('settings must be text, such as "labels=TRUE".')
        for entry in filter(str.strip, cell.split(";")):
            name, equals, value = entry.partition("=")
            option = _cell_setting(name, known)
            if not (value := value.strip() if equals else "TRUE" * option.kind.endswith("tick")):
                raise XlregError(f"In settings, {option.flag} needs a value, after an = sign.")
            entries.setdefault(option, []).append(value)
    return {option.name: option.read(texts, option.flag) for option, texts in entries.items()}


def _cell_setting(name: str, known: Mapping[str, Option[Any]]) -> Option[Any]:
    flag = folded(name).replace("_", "-").replace(" ", "-").strip("-")
    if flag in known:
        return known[flag]
    if flag in ("terms", "intercept", "constant-is-zero"):
        raise XlregError("terms and intercept are arguments of their own, before settings.")
    hint = suggestion(flag, known)
    raise XlregError(f"There is no setting {quoted(name)}. {hint}", "#NAME?")
