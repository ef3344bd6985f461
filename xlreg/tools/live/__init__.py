"""The report as native formulas, which recalculate in Excel 2016 with no add-in."""

from collections.abc import Callable

from xlreg.catalogue.options import tick
from xlreg.catalogue.sections import Job, Part, Section
from xlreg.loading import on_demand

LIVE = tick(
    "live", "Extra sections", "Live formulas", "Write formulas that recalculate without the add-in."
)
DATA = Section(
    "DATA TO CHANGE",
    [],
    on_demand("xlreg.tools.live.parts:data_section"),
    wanted=lambda job: job.request[LIVE],
)


check_live = on_demand("xlreg.tools.live.plan:check_live")
live_form: Callable[[Section, Job], Part] = on_demand("xlreg.tools.live.parts:live_form")
