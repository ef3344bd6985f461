"""The page's fields: what each is called, and what they hold together."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from xlreg.api import REPORTS, SETTINGS, Entry, Option, Report, Spec

# As a browser sends a form: the texts under each name. A box that is not ticked has none.
Fields = dict[str, list[str]]
TICKED = "TRUE"
TERMS, LIVE = SETTINGS["terms"], REPORTS["report"].option("live")


def _names() -> dict[Option[Any], str]:
    """Reports share a field for an option that they share. Live formulas are a kind of download."""
    names: dict[Option[Any], str] = {}
    for report in REPORTS.values():
        for option in report.options:
            if option is not LIVE and option not in names:
                is_taken = option.name in ("report", "sheet", "y", "x", *names.values())
                names[option] = f"{report.command}-{option.name}" if is_taken else option.name
    return names


NAMES = _names()


def first_fields() -> Fields:
    """Before any choice is made."""
    return {"y": [""], "x": []} | {name: first_texts(option) for option, name in NAMES.items()}


def first_texts(option: Option[Any]) -> list[str]:
    if option.kind == "three-way tick":
        return [""]
    entry = option.first_entry
    return [entry] if isinstance(entry, str) else [TICKED] * entry


@dataclass(frozen=True)
class Choices:
    """What the fields ask for."""

    fields: Mapping[str, list[str]]

    def text(self, name: str) -> str:
        return "".join(self.fields.get(name, ())).strip()

    @property
    def report(self) -> Report:
        return REPORTS[self.text("report")]

    @property
    def sheet(self) -> str:
        return "".join(self.fields.get("sheet", ()))

    @property
    def y(self) -> str:
        return "".join(self.fields.get("y", ()))

    @property
    def takes_x(self) -> bool:
        """A report that needs no X is given none, so that another's ticks cannot sway it."""
        return self.report.x == "required"

    @property
    def x(self) -> list[str]:
        return [name for name in self.fields.get("x", ()) if name != self.y and self.takes_x]

    @property
    def given(self) -> dict[Option[Any], str]:
        """The report's options that are no longer as they began."""
        texts = {each: self.text(NAMES[each]) for each in self.report.options if each in NAMES}
        return {
            option: text or "FALSE"
            for option, text in texts.items()
            if text != "".join(first_texts(option)) and (text or option.kind == "tick")
        }

    @property
    def more_terms(self) -> str:
        return self.given.get(TERMS, "")

    def spec(self, live: bool = False) -> Spec:
        """The field More terms adds to the ticked X, so it is one more X."""
        options: dict[str, Entry] = {
            option.name: text.splitlines() if option.kind == "texts" else text
            for option, text in self.given.items()
            if option is not TERMS
        }
        if live:
            options[LIVE.name] = True
        x = list(filter(None, [*self.x, self.more_terms]))
        spec = Spec(tool=self.report.command, y=self.y, x=x, options=options)
        return spec | {"sheet": self.sheet} if self.sheet else spec

    def among(self, columns: Collection[str]) -> "Choices":
        """Without a Y or an X that the data no longer has, as after a change of Labels."""
        kept = {key: [e for e in self.fields.get(key, ()) if e in columns] for key in ("y", "x")}
        return Choices({**self.fields, **kept})

    @property
    def has_more_terms(self) -> bool:
        """Not so where the field only gives a function of Y, as in LN(Y) ~."""
        return bool(self.more_terms) and not self.more_terms.endswith("~")

    @property
    def is_complete(self) -> bool:
        return bool(self.y and (self.x or self.has_more_terms or not self.takes_x))
