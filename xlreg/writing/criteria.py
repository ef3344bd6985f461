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
    for statistic, (name, _) in CRITERIA.items():
        if with_cp or statistic is not g.CP:
            fields[statistic] = name
    fields[g.STANDARD_ERROR] = "standard_error"
    return [
        statistic.column([getattr(model, name) for model in models])
        for statistic, name in fields.items()
    ]


def with_warnings(table: Table, warnings: Iterable[str]) -> list[list[Value]]:
    """The table's rows, and then a row for each warning."""
    return [list(row) for row in block_rows(table)] + [[warning] for warning in warnings]
