"""A dialog as plain data, measured in points."""

from collections.abc import Iterable
from dataclasses import dataclass, field

Setting = str | int | bool

GAP, ROW = 6, 21
# The forms' Tahoma 8.25 averages under 4.3 points a character. The rest allows for wrapping.
CHARACTER, LINE = 4.6, 11
# The MultiPage that holds a dialog's tabs.
TABS = "Tabs"


@dataclass(frozen=True)
class Control:
    """One control of a dialog, at its place."""

    kind: str
    name: str
    left: int
    top: int
    width: int
    height: int = 18
    caption: str = ""
    parent: str | None = None  # The frame or the page that holds it.
    settings: dict[str, Setting] = field(default_factory=dict)  # Set by the form as it loads.
    items: tuple[str, ...] = ()  # Those of a list.


@dataclass(frozen=True)
class Dialog:
    """A form and its controls, in tab order."""

    name: str
    caption: str
    code: str  # The name of the file of its VBA.
    controls: tuple[Control, ...]
    report_kind: str = ""

    @property
    def size(self) -> tuple[int, int]:
        outer = [control for control in self.controls if control.parent is None]
        right = max(control.left + control.width for control in outer)
        return right + GAP, bottom(outer) + GAP


def bottom(controls: Iterable[Control]) -> int:
    return max((control.top + control.height for control in controls), default=0)


def identifier(words: str) -> str:
    return "".join(filter(str.isalnum, words.title()))
