"""The data as it looks before any fit."""

from xlreg.catalogue.options import tick
from xlreg.catalogue.sections import Section
from xlreg.loading import on_demand
from xlreg.settings import KINDS

DESCRIBE = tick(
    "describe",
    "Extra sections",
    "Describe the data",
    "Summarize each column, give the correlations, and plot Y against each X.",
)
DESCRIPTION = Section(
    "DESCRIPTIVE STATISTICS",
    [DESCRIBE],
    on_demand("xlreg.tools.describe.description:description_section"),
    allows=KINDS,
)
