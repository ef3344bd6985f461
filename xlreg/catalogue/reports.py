"""Declares a report: a ribbon button with its dialog, a command, and a tab of the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from xlreg.catalogue.options import SETTINGS, Entries, Option
from xlreg.catalogue.request import Request
from xlreg.data.names import suggestion
from xlreg.errors import XlregError
from xlreg.phrases import quoted
from xlreg.settings import Settings
from xlreg.sheet import Sheet


@dataclass(frozen=True, eq=False)
class Report:
    """`options` include the settings that it takes. `sections` are the ticks that --all sets."""

    command: str
    title: str
    summary: str
    options: Sequence[Option[Any]]
    build: Callable[[Request], Sheet]
    sections: Sequence[Option[bool]] = ()
    x: Literal["required", "optional"] = "required"

    def read(self, entries: Entries) -> tuple[Settings, dict[str, Any]]:
        """The settings, and the values of the other options that are given."""
        options = {option.name: option for option in self.options}
        for name in entries.keys() - options.keys():
            hint = suggestion(name, options)
            raise XlregError(f"{self.title} has no option {quoted(name)}. {hint}")
        values = {name: options[name].read(entry) for name, entry in entries.items()}
        return Settings(**{name: values.pop(name) for name in SETTINGS if name in values}), values
