"""`python -m xlreg.hosts.excel.launch CLSID` starts xlwings' COM server, with xlreg behind it."""

import gc
import importlib
import sys
import threading

from xlreg.hosts.startup import defer_unused_imports

# xlwings or asyncio loads each of these if it can, and does without. The server needs none.
_UNWANTED = ("xlwings.pro", "pandas", "polars", "matplotlib", "plotly", "PIL", "ssl")


def main(clsid: str) -> None:
    gc.disable()
    defer_unused_imports()
    sys.modules.update(dict.fromkeys(_UNWANTED))  # type: ignore[arg-type]
    # Importing is mostly waiting for files, so xlreg and xlwings load side by side.
    first = "xlreg.tools.regression.toolpak"
    catalogue = threading.Thread(target=importlib.import_module, args=[first])
    catalogue.start()
    server = importlib.import_module("xlwings.com_server")
    catalogue.join()
    gc.freeze()
    gc.enable()
    server.serve(clsid)


if __name__ == "__main__":
    main(sys.argv[1])
