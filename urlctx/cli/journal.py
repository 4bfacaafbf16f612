"""The output file of a batch, which is also its record of what is done."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from urlctx.errors import ConfigError

_ROW_START = b'{"status":'


class Row(msgspec.Struct):
    status: str
    url: str
    reason: str | None = None


def open_journal(path: Path) -> BinaryIO:
    file = path.open("a+b")
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            raise ConfigError(f"another batch is writing {path}") from None
    return file


def finished_rows(file: BinaryIO) -> Iterator[Row]:
    """The whole rows of an earlier run. A last row that was cut off is removed, to be read again."""
    file.seek(0)
    end = 0
    for number, line in enumerate(file, 1):
        if not line.endswith(b"\n") and _ROW_START.startswith(line[: len(_ROW_START)]):
            file.truncate(end)
            return
        end += len(line)
        if not line.isspace():
            try:
                yield msgspec.json.decode(line, type=Row)
            except msgspec.DecodeError:
                message = (
                    f"line {number} of {file.name} is no row of a batch; name a new file, or a batch's own"
                )
                raise ConfigError(message) from None
