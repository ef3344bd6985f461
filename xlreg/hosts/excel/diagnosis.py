"""One finding about an installation, and the verdict on them all."""

from collections.abc import Sequence
from dataclasses import dataclass

USE_THE_PAGE = "xlreg's page needs only a browser, and gives the same reports: see docs/page.md."


@dataclass(frozen=True)
class Diagnosis:
    """One finding about an installation: in order, a fault, or a doubt."""

    fact: str
    cure: str = ""  # What to do about a fault.
    doubt: str = ""  # How to find out what only Excel itself can settle.

    def __str__(self) -> str:
        mark = "FAULT" if self.cure else "CHECK" if self.doubt else "ok"
        advice = (self.cure or self.doubt).splitlines()
        return "\n       ".join([f"{mark:<7}{self.fact}", *advice])


def verdict(findings: Sequence[Diagnosis]) -> str:
    if any(finding.cure for finding in findings):
        return "The add-in will not work until each FAULT is cured."
    if any(finding.doubt for finding in findings):
        return "xlreg is installed, but may not work yet. Do what each CHECK says."
    return "xlreg is ready. Start Excel afresh, and click Data > Self-test."
