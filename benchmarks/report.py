"""What every suite shares: a result table and a stopwatch."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]

    def __str__(self) -> str:
        lines = [self.columns, ["---"] * len(self.columns), *self.rows]
        return f"### {self.title}\n\n" + "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def cpu_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    """The CPU time that `work` takes in this process, and its result."""
    started = time.process_time()
    result = work()
    return time.process_time() - started, result
