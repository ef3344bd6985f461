"""The criteria by which models are judged, as the columns of a table."""

from collections.abc import Iterable, Sequence

from xlreg.sheet import Column, Table, Value, block_rows
from xlreg.stats.criteria import Criteria
from xlreg.writing import glossary as g

# Each criterion's field, and the sign that makes lower better.
CRITERIA = {
    g.ADJUSTED_R_SQUARE: ("adjusted_r_square", -1),
    g.PREDICTED_R_SQUARE: ("predicted_r_square", -1),
    g.CP: ("cp", 1),
    g.AIC: ("aic", 1),
    g.BIC: ("bic", 1),
}


def criteria_columns(models: Sequence[Criteria], with_cp: bool = True) -> list[Column]:
    fields = {g.SIZE: "size", g.R_SQUARE: "r_square"}
    fields |= {each: name for each, (name, _) in CRITERIA.items() if with_cp or each is not g.CP}
    fields[g.STANDARD_ERROR] = "standard_error"
    return [each.column([getattr(m, name) for m in models]) for each, name in fields.items()]


def with_warnings(table: Table, warnings: Iterable[str]) -> list[list[Value]]:
    return list(map(list, [*block_rows(table), *zip(warnings, strict=True)]))
