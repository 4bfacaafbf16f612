"""Reads a list of URLs as people save one: plain, commented, or exported from a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from urlctx.errors import ConfigError
from urlctx.urls import find_urls

_URL = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
_ANY_URL = re.compile(r"\w://")
_SECOND_URL = re.compile(r"[\s,;]https?://")
_COMMENT = re.compile(r"^#|\s#(?:\s|$)")
_COMMENTED_OUT = re.compile(r"#\s*\w+://")
_LOOKS_LIKE_A_NAME = re.compile(r"\w\.[a-z]{2}", re.IGNORECASE)
_FILE_NAME_WITH_SPACES = re.compile(r"\S+/[^/]+\.\w{2,4}")
_SAMPLE_LINES = 50


def urls_in_list(lines: Iterable[str]) -> Iterator[str]:
    """An entry that holds no URL is passed on as it is, to fail visibly, unless it is a title or header."""
    rest = iter(lines)
    sample = list(islice(rest, _SAMPLE_LINES))
    started = False
    try:
        delimiter = next((each for each in "\t;," if _divides_columns(each, sample)), None)
        for cells in _table(chain(sample, rest), delimiter) if delimiter else _plain(chain(sample, rest)):
            urls = [url for cell in cells for url in _urls_in(cell)]
            started = started or bool(urls) or any(map(_LOOKS_LIKE_A_NAME.search, cells))
            if started and any(cells):
                yield from urls or [" ".join(filter(None, cells))]
    except csv.Error as error:
        raise ConfigError(f"the list of URLs cannot be read as a table: {error}") from error


def _divides_columns(delimiter: str, sample: list[str]) -> bool:
    """Commas and semicolons occur inside URLs too, so a header or a column before the URL must show it."""
    rows = [row for row in csv.reader(sample, delimiter=delimiter) if row]
    data = [row for row in rows if any(map(_ANY_URL.search, row))]
    if not data or not any(_URL.match(cell.strip()) for cell in data[0]):
        return False
    width = len(data[0])
    has_header = any(len(row) == width for row in rows[: rows.index(data[0])])
    # The sample may end in the middle of its last row.
    is_even = all(len(row) == width for row in data[:-1]) and (len(data[-1]) == width or len(data) > 9)
    return width > 1 and is_even and (has_header or delimiter == "\t" or not _URL.match(data[0][0]))


def _table(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    for row in csv.reader(lines, delimiter=delimiter):
        is_comment = bool(row) and (
            _COMMENTED_OUT.match(row[0]) or (len(row) == 1 and row[0].startswith("#"))
        )
        if not is_comment:
            yield [cell.strip() for cell in row]


def _plain(lines: Iterable[str]) -> Iterator[list[str]]:
    for line in lines:
        entry = _COMMENT.split(line.strip(), maxsplit=1)[0]
        yield [cell.strip(' ,;"\ufeff') for cell in entry.split("\t")]


def _urls_in(cell: str) -> list[str]:
    """A cell that is one URL is taken as written; in any other, URLs are found as in prose."""
    is_one_url = _URL.match(cell) and not _SECOND_URL.search(cell) and '"' not in cell
    if is_one_url and (len(cell.split()) == 1 or _FILE_NAME_WITH_SPACES.fullmatch(cell)):
        return [cell]
    return find_urls(cell)
