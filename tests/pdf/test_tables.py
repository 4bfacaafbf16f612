"""Tables with all, some or none of their lines drawn."""

import pytest

from tests.pdf.builder import ENGINES, SENTENCE, Pdf, blocks_of, cells, grid, lines, rule, table, text

ROWS = [
    ["Fruit", "Origin", "Price"],
    ["Apple", "Kent", "1.20"],
    ["Pear", "", "0.95"],
    ["Plum", "Loire", "2.10"],
]
XS, YS = [70, 170, 270, 370], [128, 144, 160, 176, 192]
COLUMNS = [74, 174, 274]
CELLS = cells(COLUMNS, 140, ROWS)
LINES = {
    "grid": grid(XS, YS),
    "boxes": "".join(f"{x} {792 - y} 100 16 re S\n" for x in XS[:-1] for y in YS[1:]),
    "thin fills": "".join(
        [f"{x} 600 .5 64 re f\n" for x in XS] + [f"70 {792 - y} 300 .5 re f\n" for y in YS]
    ),
    "three rules": "".join(rule(70, y, 370, y) for y in (128, 144, 192)),
    "under each row": "".join(rule(70, y, 370, y) for y in YS[1:]),
    "columns and header": grid(XS, [128, 144, 192]),
    "one upright": grid([70, 170, 370], YS),
    "none": "",
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", LINES)
def test_the_same_table_however_it_is_ruled(kind, engine):
    content = text(72, 100, SENTENCE) + LINES[kind] + CELLS + text(72, 230, SENTENCE)
    assert blocks_of(content, engine=engine) == [SENTENCE, table(*ROWS), SENTENCE]


def test_a_table_drawn_column_by_column():
    content = "".join(cells([x], 140, [[row[at]] for row in ROWS]) for at, x in enumerate(COLUMNS))
    assert blocks_of(content) == [table(*ROWS)]


def test_lines_inside_a_scaled_form_object():
    file = Pdf()
    form = file.add(
        "/Subtype/Form/BBox[0 0 2000 2000]/Matrix[.5 0 0 .5 0 0]", "2 0 0 2 0 0 cm " + grid(XS[:3], YS[:3])
    )
    file.page("/lines Do " + cells(COLUMNS[:2], 140, ["AB", "CD"]), resources=f"/XObject<</lines {form}>>")
    assert blocks_of(file.save()) == [table("AB", "CD")]


@pytest.mark.parametrize("drawn", [grid(XS, [128, 146, 190, 222]), ""], ids=["ruled", "unruled"])
def test_cells_that_wrap(drawn):
    rows = [
        (140, [["Term"], ["Meaning"], ["Source"]]),
        (158, [["Gross", "margin"], ["Sales less the", "cost of mak-", "ing them"], ["Accounts"]]),
        (202, [["Churn"], ["Customers"], ["Sales", "ledger"]]),
    ]
    content = "".join(lines(x, y, cell) for y, row in rows for x, cell in zip(COLUMNS, row, strict=True))
    assert blocks_of(drawn + content) == [
        table(
            ["Term", "Meaning", "Source"],
            ["Gross margin", "Sales less the cost of making them", "Accounts"],
            ["Churn", "Customers", "Sales ledger"],
        )
    ]


def test_a_border_splits_cells_that_almost_touch():
    rows = [["Name", "Size"], ["Plum", "Big"]]
    assert blocks_of(grid([70, 100, 130], YS[:3]) + cells([72, 101], 140, rows)) == [table(*rows)]


def test_two_tables_with_a_caption_between():
    second = "1 0 0 1 0 -100 cm " + LINES["three rules"] + CELLS
    content = LINES["three rules"] + CELLS + text(72, 215, "Table 2: Again") + second
    assert blocks_of(content) == [table(*ROWS), "Table 2: Again", table(*ROWS)]


def test_a_table_left_to_be_filled_in():
    rows = [ROWS[0], ["Apple", "", ""], ["Pear", "", ""], ["Plum", "", ""]]
    assert blocks_of(LINES["three rules"] + cells(COLUMNS, 140, rows)) == [table(*rows)]


def test_a_bar_in_a_cell_is_escaped():
    assert blocks_of(grid(XS[:3], YS[:3]) + cells(COLUMNS[:2], 140, ["AB", ["x|y", "z"]])) == [
        table("AB", [r"x\|y", "z"])
    ]


def test_a_numbered_list_and_a_frame_are_no_tables():
    items = [["1.", "Wash the fruit."], ["2.", "Cut it."], ["3.", "Serve it cold."]]
    assert blocks_of(grid([60, 400], [120, 190]) + cells([72, 100], 140, items)) == [
        " ".join(item) for item in items
    ]
