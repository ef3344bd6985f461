"""The one function that the add-in calls on xlwings' COM server, on Windows.

A call blocks Excel. So long work is started in a thread, and the add-in then asks after it.
"""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import xlwings as xw

from xlreg.errors import XlregError
from xlreg.hosts.excel import requests
from xlreg.hosts.excel.requests import Reply
from xlreg.progress import watching

_SECONDS_BETWEEN_REPLIES = 0.2

_worker = ThreadPoolExecutor(max_workers=1)


class Job:
    """One request, answered in the background."""

    def __init__(self, request: Sequence[Any]) -> None:
        self._progress = "Working..."
        self._stopped = False
        self._reply = _worker.submit(self._run, request)

    def _run(self, request: Sequence[Any]) -> Reply:
        with watching(self._note):
            return requests.answer(request)

    def _note(self, message: str, fraction: float | None) -> None:
        if self._stopped:
            raise XlregError("Stopped.")
        share = "" if fraction is None else f" {fraction:.0%}"
        self._progress = f"{message}{share}"

    def news(self) -> Reply:
        """The reply if it comes soon, else the progress."""
        if wait([self._reply], _SECONDS_BETWEEN_REPLIES).done:
            return self._reply.result()
        return ["working", f"{self._progress} (Esc stops it)"]

    def stop(self) -> Reply:
        """Asks the work to end at its next note of progress, and to leave no file."""
        self._stopped = True
        self._reply.add_done_callback(_discard_report)
        return ["stopped", ""]


def _discard_report(reply: Future[Reply]) -> None:
    kind, path, *_ = reply.result()
    if kind == "report":
        requests.answer(["discard", path])


_job: Job


# "raw", because xlwings' own converter reads an error value as an empty cell.
@xw.func
@xw.arg("request", "raw")
@xw.ret("raw")
def answer(request: Sequence[Any]) -> Reply:
    """Answers a request with two items or more, since xlwings unwraps a list of one."""
    global _job
    match request:
        case ["start", long_request]:
            _job = Job(long_request)
            return _job.news()
        case ["wait"]:
            return _job.news()
        case ["stop"]:
            return _job.stop()
        case _:
            return requests.answer(request)
