"""What the command line prints: results, refusals and questions."""

import os
import re
import shlex
import sys
from contextlib import suppress
from typing import TextIO

from xlreg.errors import Answer, Question, XlregError
from xlreg.phrases import printable

# What sh, cmd or PowerShell would still act on between double quotes.
_ACTIVE_IN_QUOTES = re.compile(r'["$`\\!“”]|%.*%')


def show(text: str = "") -> None:
    """Prints the text, and all that is waiting to be printed."""
    if sys.stdout is None:
        if text:
            raise XlregError("The output is closed, so nothing could be printed.")
        return
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        _silence(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise XlregError(f"The output could not be printed ({error.strerror}).") from error


def complain(problem: Exception | str) -> None:
    """One line on the error output, and below a question one for each answer."""
    lines = [f"xlreg: {problem}"]
    if isinstance(problem, Question):
        width = max((len(each.label) for each in problem.answers), default=0) + 1
        lines += [f"  {each.label + ':':{width}}  {_as_flag(each)}" for each in problem.answers]
    if sys.stderr is not None:
        try:
            print(*map(printable, lines), sep="\n", file=sys.stderr, flush=True)
        except OSError:
            _silence(sys.stderr)


def _as_flag(answer: Answer) -> str:
    """The answer as it can be pasted at the end of the command."""
    from xlreg.api import SETTINGS

    option, value = SETTINGS.get(answer.setting), answer.value
    if option and option.kind.endswith("tick"):
        return f"--{'' if option.read(value) else 'no-'}{answer.flag}"
    quoted = shlex.quote(value)
    # Windows' cmd knows no single quotes, and PowerShell acts on a bare comma or @.
    if (quoted != value or set(value) & set(",@")) and not _ACTIVE_IN_QUOTES.search(value):
        quoted = f'"{value}"'
    # After a space, argparse would take any but a plain negative number for a flag.
    joined = value.startswith("-") and not re.fullmatch(r"-\d+", value)
    return f"--{answer.flag}{'=' if joined else ' '}{quoted}"


def _silence(stream: TextIO) -> None:
    """Keeps Python's last flush from failing too, as the docs of its signal module advise."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
