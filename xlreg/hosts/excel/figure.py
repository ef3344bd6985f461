"""The textbook's Figure 9.3, which the Self-test button and `xlreg doctor` both fit."""

from collections.abc import Sequence
from typing import cast

from xlreg.api import textbook

X, Y = (cast(Sequence[float], textbook.CATERING[name]) for name in ("Number", "Drink Costs"))
PRINTED_F = 81.073
PRINTED_T = 9.004
