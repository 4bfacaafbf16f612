"""Names everything besides the URL that shapes a document, so that a change never serves an old one."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from urlctx.extractors.base import Extractor, Extractors

_OWN_CODE = ("extractors", "tokens")
_LIBRARY_RECORD = re.compile(r"(?i)(selectolax|w3lib|frostwork|pypdfium2|pdfminer.six|pillow)-.*-info$")


def fingerprint(extractors: Extractors, settings: Iterable[object]) -> str:
    """Reads files, so it belongs off the event loop."""
    custom = sorted((media_type, _describe(extractor)) for media_type, extractor in extractors.items())
    return hashlib.sha256(repr((_built_in(), custom, *settings)).encode()).hexdigest()[:16]


@cache
def _built_in() -> str:
    """Taken from the code itself: a version number is too easily left unchanged."""
    digest = hashlib.sha256(repr(_library_versions()).encode())
    for name in _OWN_CODE:
        for folder, subfolders, files in os.walk(Path(__file__).parent.parent / name):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            for file in sorted(files):
                digest.update(Path(folder, file).read_bytes())
    return digest.hexdigest()


def _library_versions() -> list[str]:
    """By the names of their installation records. `importlib.metadata` would add 10 ms to every command."""
    folders = (folder for folder in sys.path if os.path.isdir(folder) and os.access(folder, os.R_OK))
    return [name for folder in folders for name in sorted(os.listdir(folder)) if _LIBRARY_RECORD.match(name)]


def _describe(extractor: Extractor | str) -> str:
    """Its name, its `version` attribute if it has one, and the file that defines it."""
    found = resolve_name(extractor) if isinstance(extractor, str) else extractor
    named = found if hasattr(found, "__qualname__") else type(found)
    source = Path(getattr(sys.modules.get(named.__module__), "__file__", None) or "")
    code = getattr(found, "__code__", None)
    return repr(
        (
            named.__module__,
            getattr(named, "__qualname__", ""),
            getattr(found, "version", None),
            code and (code.co_firstlineno, code.co_code),
            hashlib.sha256(source.read_bytes()).hexdigest() if source.is_file() else None,
        )
    )
