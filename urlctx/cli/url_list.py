"""Reads a list of URLs as people save one: plain, commented, or exported from a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator

from urlctx.urls import find_urls

_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^|\s)#(?:\s|$)|^#")
_DELIMITER = re.compile(r"[\t;,]")
_LOOKS_LIKE_A_NAME = re.compile(r"\w\.[a-z]{2}", re.IGNORECASE)


def urls_in_list(lines: Iterable[str]) -> Iterator[str]:
    """A line that holds no URL is passed on as it is, to fail visibly, unless it is a title or header."""
    delimiter, started = "\t", False
    for raw in lines:
        line = _COMMENT.split(raw.strip(), maxsplit=1)[0].strip(" \t,;\ufeff")
        if not line.strip('"'):
            continue
        if not started and not _URL.search(line) and not _LOOKS_LIKE_A_NAME.search(line):
            # Commas and semicolons occur in URLs, so only a header row can show that they divide columns.
            delimiter = found[0] if (found := _DELIMITER.search(raw.strip())) else "\t"
            continue
        started = True
        cells = [
            cell.strip() for cell in next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter))
        ]
        whole = [cell for cell in cells if _URL.match(cell) and not re.search(r"[\s,;]https?://", cell)]
        yield from whole or find_urls(line) or [line]
