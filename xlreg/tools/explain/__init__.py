"""What a fit means, in words."""

from xlreg.catalogue.options import tick
from xlreg.catalogue.sections import Section
from xlreg.loading import on_demand
from xlreg.settings import KINDS

EXPLAIN = tick("explain", "Extra sections", "Explain in words", "Say what the result means.")
MEANING = Section(
    "WHAT IT MEANS",
    [EXPLAIN],
    on_demand("xlreg.tools.explain.explanation:meaning_section"),
    allows=KINDS,
)
