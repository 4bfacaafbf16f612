"""Reads the list files that people keep: URL lists and blocklists."""

import io
from collections.abc import Iterator
from pathlib import Path


def lines_of(path: Path) -> Iterator[str]:
    """UTF-8, or what a byte order mark says, with any line ends. A bad byte becomes U+FFFD."""
    from w3lib.encoding import read_bom

    with path.open("rb") as file:
        encoding, mark = read_bom(file.read(4))
        file.seek(len(mark or b""))
        with io.TextIOWrapper(file, encoding or "utf-8", errors="replace") as text:
            yield from text
