"""Starts a process of xlreg's own sooner: for homework, most of the wait is imports."""

import atexit
import gc
import importlib
import importlib.util
import sys
from typing import Any


def start_quickly() -> None:
    """Speeds up a process that does one job and ends."""
    # Reference counting frees all that is large, and the collector would only rescan it.
    gc.disable()
    atexit.register(gc.freeze)
    defer_unused_imports()


def defer_unused_imports() -> None:
    """Loads only the compiled part of scipy.special, which takes a tenth of the time."""
    if "scipy" in sys.modules:
        return
    if scipy := _deferred("scipy"):
        scipy.special = _deferred("scipy.special", compiled="scipy.special._ufuncs")


def _deferred(name: str, compiled: str = "") -> Any:
    """The package, whose own code runs only if a name is wanted that `compiled` does not have."""
    spec = importlib.util.find_spec(name)
    if not (spec and spec.loader):
        return None
    loader = spec.loader
    package = sys.modules[name] = importlib.util.module_from_spec(spec)

    def find(attribute: str) -> Any:
        if attribute.startswith("_") and not attribute.startswith("__"):
            # Python asks for a submodule here before it imports it.
            raise AttributeError(attribute)
        if compiled:
            if sys.platform == "win32":
                # Asking for this runs scipy's own code, which says where its DLLs are.
                _ = sys.modules["scipy"].__version__
            if found := getattr(importlib.import_module(compiled), attribute, None):
                setattr(package, attribute, found)
                return found
        del package.__getattr__
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = find
    return package
