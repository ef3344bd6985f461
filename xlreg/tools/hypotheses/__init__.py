"""Hypothesis tests."""

from xlreg.catalogue.options import tick
from xlreg.catalogue.sections import Section
from xlreg.loading import on_demand
from xlreg.settings import LEAST_SQUARES

WRITE_TESTS = tick(
    "tests",
    "Extra sections",
    "Hypothesis tests",
    "Write out the F test, each t test and the test of r.",
)
TESTS = Section(
    "HYPOTHESIS TESTS",
    [WRITE_TESTS],
    on_demand("xlreg.tools.hypotheses.written:tests_section"),
    allows=LEAST_SQUARES,
)
