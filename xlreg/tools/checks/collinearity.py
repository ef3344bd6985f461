"""How collinear the X columns are: their VIFs, standardized coefficients and correlations."""

from collections.abc import Iterator

import numpy as np

from xlreg.catalogue.functions import cell_function
from xlreg.model.fitted import FittedModel
from xlreg.settings import LEAST_SQUARES
from xlreg.sheet import Block, Column, Table, Text
from xlreg.stats import collinearity
from xlreg.stats.fit import moments
from xlreg.tools.describe.correlations import correlation_tables
from xlreg.writing import glossary as g


def vif_table(model: FittedModel) -> Table:
    factors = collinearity.variance_inflation(model.fit)
    names = [column.heading for column in model.design.columns]
    return Table(None, [Column("Term", names, "label"), g.VIF.column(factors.tolist())])


def collinearity_blocks(model: FittedModel, with_correlations: bool = True) -> Iterator[Block]:
    if len(model.design.columns) == 1:
        return
    betas = collinearity.standardized_coefficients(model.fit)
    cuts = (
        f"Above {collinearity.NOTABLE_VIF:g} calls for caution, and above "
        f"{collinearity.HIGH_VIF:g} is a problem, except among columns that are built from the "
        "same X, such as a square or a product and its parts."
        if model.fit.intercept
        else "With no intercept it is measured about 0, and the usual cut-offs do not apply."
    )
    explanation = (
        "A standardized coefficient is the change in predicted Y, in SDs, for one more SD of that "
        "X. A VIF is how many times larger a slope's variance is because its X is collinear with "
        f"the others. {cuts}"
    )
    yield Text("STANDARDIZED COEFFICIENTS AND VIF", [explanation])
    terms, factors = vif_table(model).columns
    yield Table(None, [terms, g.STANDARDIZED_COEFFICIENT.column(betas.tolist()), factors])
    # Correlations among a category's dummies only reflect how many rows each level has.
    categories = model.design.categories
    shown = [
        at
        for at, column in enumerate(model.design.columns)
        if all(len(categories[source].levels) == 2 for source, _ in column.levels)
    ]
    if with_correlations and len(shown) > 1:
        names = [model.design.y_name, *(model.names[at + 1] for at in shown)]
        places = np.ix_([-1, *shown], [-1, *shown])
        yield from correlation_tables(names, moments(model.fit).correlations[places])


@cell_function(allows=LEAST_SQUARES)
def REG_VIF(model: FittedModel) -> Table:
    """Each X column's variance inflation factor. Above 5 or 10, it is highly collinear."""
    return vif_table(model)
