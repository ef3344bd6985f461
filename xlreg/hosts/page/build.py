"""Puts the page together as one file."""

import base64
import hashlib
import json
from pathlib import Path

from xlreg.api import colour_styles
from xlreg.hosts.page import form, shell
from xlreg.hosts.page.toolchain import compiled_package, gzipped, toolchain
from xlreg.markup import Html, joined, tag

_ICON = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Crect width='16' height='16' rx='3' fill='%231F3864'/%3E"
    "%3Cpath d='M3 12L13 4M4 8h0M8 11h0M9 4h0M12 8h0' stroke='white' stroke-width='1.7' "
    "stroke-linecap='round'/%3E%3C/svg%3E"
)
_SIGNATURE = tag("meta", name="generator", content="xlreg")
_PYODIDE = (
    "Pyodide is under the Mozilla Public License 2.0, and its source is at "
    "https://github.com/pyodide/pyodide. It holds Python, which is under the Python Software "
    "Foundation License (https://docs.python.org/3/license.html), Copyright (c) 2001 Python "
    "Software Foundation; All Rights Reserved."
)


def build_page() -> bytes:
    """The controls come first in the file, so that they appear while the rest is being read."""
    tools = toolchain()
    own = compiled_package(tools)
    script = own.pop("main.js").decode()
    styles = own.pop("page.css").decode() + colour_styles() + form.report_styles()
    lock = json.loads((tools / "node_modules/pyodide/pyodide-lock.json").read_bytes())
    own["pyodide-lock.json"] = json.dumps({"info": lock["info"], "packages": {}}).encode()
    worker = tag("script", _base64(own.pop("worker.js")), type="text/plain", id="worker")
    parts = {path.name: path.read_bytes() for path in sorted((tools / "parts").iterdir())}
    parts |= {name: gzipped(content) for name, content in sorted(own.items())}
    head = [
        tag("meta", charset="utf-8"),
        _SIGNATURE,
        tag("meta", http_equiv="Content-Security-Policy", content=_policy(script, styles)),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "xlreg: regression and forecasting"),
        tag("link", rel="icon", href=_ICON),
        tag("style", Html(styles)),
    ]
    body = [shell.body(_licences(tools)), worker, tag("script", Html(script))]
    body += [
        tag("script", _base64(each), type="text/plain", data_part=name)
        for name, each in parts.items()
    ]
    page = tag("html", tag("head", head), tag("body", body), lang="en")
    return joined([Html("<!doctype html>"), page]).encode()


def is_page(path: Path) -> bool:
    """Whether an earlier build wrote it."""
    with path.open("rb") as file:
        return _SIGNATURE.encode() in file.read(500)


def _policy(script: str, styles: str) -> str:
    """No connection is allowed, and no script but the page's own."""
    script, styles = (_base64(hashlib.sha256(each.encode()).digest()) for each in (script, styles))
    return (
        f"default-src 'none'; script-src 'sha256-{script}' 'wasm-unsafe-eval' data:; "
        f"style-src 'sha256-{styles}'; worker-src data:; img-src data:; base-uri 'none'; "
        "form-action 'none'"
    )


def _base64(content: bytes) -> Html:
    return Html(base64.b64encode(content).decode())


def _licences(tools: Path) -> str:
    """Each different text once, under the first library that has it."""
    files = [
        *tools.glob("wheels/*.dist-info/licenses/**/*"),
        *tools.glob("node_modules/@stdlib/*/LICENSE"),
    ]
    owners: dict[str, str] = {}
    for path in sorted(filter(Path.is_file, files)):
        owner = path.relative_to(tools).parts[1].removesuffix(".dist-info")
        owners.setdefault(path.read_text("utf-8").strip(), owner)
    return "\n\n".join(
        [_PYODIDE, *(f"===== {owner} =====\n\n{text}" for text, owner in owners.items())]
    )
