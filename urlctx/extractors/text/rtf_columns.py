"""Keeps the values of an RTF table under their headers, where a merged cell is just a wider one."""

from bisect import bisect

# Writers round the same edge differently from row to row. In twips.
_SLACK = 60
# Word's limit. Padding rows to more columns would let a small file make a huge text.
_MAX_COLUMNS = 63


class Columns:
    """Adds an empty cell to `pieces` for each further column that a wide cell covers."""

    def __init__(self, pieces: list[str]) -> None:
        self.edges: list[int] = []  # The right edge of each cell of the current row.
        self._pieces = pieces
        self._cells: list[int] = []  # Where the separator after each cell of this row is, among the pieces.
        self._rows: list[tuple[list[int], list[int]]] = []

    def note_separator(self, word: bytes) -> None:
        """The last piece was written for this control word."""
        if word == b"cell":
            self._cells.append(len(self._pieces) - 1)
        elif word == b"row":
            if len(self._cells) == len(self.edges) <= _MAX_COLUMNS:
                self._rows.append((self.edges.copy(), self._cells))
            self._cells = []

    def end_table(self) -> None:
        """The columns are those of the row with most cells."""
        if not self._rows or self._cells:
            return
        grid = max((edges for edges, _ in self._rows), key=len)
        for edges, cells in self._rows:
            if len(edges) < len(grid):
                filled = 0
                for edge, cell in zip(edges, cells, strict=True):
                    covered = max(bisect(grid, edge + _SLACK) - filled, 1)
                    self._pieces[cell] *= covered
                    filled += covered
        self._rows = []
