"""Declares a section of the regression report."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from xlreg.catalogue.options import Option
from xlreg.catalogue.request import Request
from xlreg.model.fitted import FittedModel
from xlreg.settings import FitKind, kind_not_in
from xlreg.sheet import Block, Chart, Flag, Placed, Table

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Job:
    """A request with its fit, and what several sections share."""

    request: Request
    model: FittedModel
    shared: dict[object, Any] = field(default_factory=dict)


def once_per_job(work: Callable[[Job], T]) -> Callable[[Job], T]:
    """Keeps the result of work that several sections need."""

    def kept(job: Job) -> T:
        if work not in job.shared:
            job.shared[work] = work(job)
        result: T = job.shared[work]
        return result

    return kept


@dataclass(frozen=True)
class Part:
    """What a section gives: its `blocks`, and tables `by_row` for where the ToolPak's stand.

    The rest is for the first screen: `head` stands at A1, `lines` and `flags` in the panel, and
    `chart` beside it. Of a head, lines or a chart, the last that any section offers is used.
    `inset` fills gaps in the head, and `workings` are panels that only feed formulas.
    """

    blocks: Sequence[Block] = ()
    by_row: Sequence[Table] = ()
    flags: Sequence[Flag] = ()
    head: Sequence[Block] = ()
    lines: Sequence[str] = ()
    chart: Chart | None = None
    inset: Sequence[Placed] = ()
    workings: Sequence[Sequence[Placed]] = ()

    def __add__(self, other: "Part") -> "Part":
        return Part(
            [*self.blocks, *other.blocks],
            [*self.by_row, *other.by_row],
            [*self.flags, *other.flags],
            other.head or self.head,
            other.lines or self.lines,
            other.chart or self.chart,
            [*self.inset, *other.inset],
            [*self.workings, *other.workings],
        )


@dataclass(frozen=True, eq=False)
class Section:
    """Any of its `options` asks for it, unless `wanted` decides.

    It applies to least squares, and to those other kinds of fit that it `allows`.
    """

    title: str
    options: Sequence[Option[Any]]
    build: Callable[[Job], Part]
    wanted: Callable[[Job], bool] | None = None
    allows: Collection[FitKind] = ()

    def why_not(self, model: FittedModel) -> str:
        """The sentence that stands in its place, for a model that it does not apply to."""
        kind = kind_not_in(model.design.model, self.allows)
        return kind and f"This section does not apply to {kind}."

    def is_wanted(self, job: Job) -> bool:
        if self.wanted:
            return self.wanted(job)
        return any(job.request[option] != option.default for option in self.options)
