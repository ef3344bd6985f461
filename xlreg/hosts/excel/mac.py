"""`python -m xlreg.hosts.excel.mac FILE` replaces the request in FILE with its reply."""

import os
import sys
from pathlib import Path

from xlreg.errors import XlregError
from xlreg.hosts.excel.messages import decode, encode
from xlreg.hosts.excel.requests import answer
from xlreg.hosts.startup import start_quickly

# XlregMac.bas takes what follows this for the folder in which to try again.
ELSEWHERE = "macOS keeps Python out of Excel's folder. Use this one: "
_OWN_FOLDER = "Library/Application Support/xlreg/messages"


def reply_to(message: bytes) -> bytes:
    try:
        return encode(answer(decode(message)))
    except XlregError as refusal:
        return encode(["refused", str(refusal)])


def main(message: Path) -> str | None:
    """Answers the request in a file, and returns why that failed, if it did."""
    # Excel's sandbox lets it open a report only in the folder where the request is.
    os.environ["TMPDIR"] = str(message.parent)
    try:
        message.write_bytes(reply_to(message.read_bytes()))
    except OSError as failure:
        # From macOS 27, another developer's container is closed to all, without a prompt.
        own = Path.home() / _OWN_FOLDER
        if isinstance(failure, PermissionError) and message.parent != own:
            own.mkdir(parents=True, exist_ok=True)
            return f"{ELSEWHERE}{own}"
        return f"Python cannot use {message}: {failure.strerror}."
    return None


if __name__ == "__main__":
    start_quickly()
    if reason := main(Path(sys.argv[1])):
        sys.exit(reason)
    # The reply is written and closed, and Excel is waiting: there is nothing to tidy.
    os._exit(0)
