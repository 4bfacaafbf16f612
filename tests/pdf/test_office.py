"""Pages as spreadsheets, word processors, slide programs and OCR lay them out."""

import pytest

from tests.pdf.builder import (
    SENTENCE,
    Pdf,
    blocks_of,
    cells,
    grid,
    lines,
    pages_of,
    pdf,
    rule,
    simple_font,
    table,
    text,
)

HEADER = ["Fruit", "Origin", "Price"]
FIRST = [["Apple", "Kent", "1.20"], ["Pear", "Devon", "0.95"]]
REST = [["Plum", "Loire", "2.10"], ["Fig", "Izmir", "3.40"], ["Date", "Tozeur", "5.00"]]
XS = [70, 170, 270, 370]


def boxed(top, rows):
    return grid(XS, [top + 16 * at for at in range(len(rows) + 1)]) + cells([74, 174, 274], top + 12, rows)


def sheet(rows):
    """Numbers stand at the right of their cells and text at the left, with two points between them."""
    return "".join(
        text(
            130 + 60 * column - 5.56 * len(cell) if cell.isdigit() else 72 + 60 * column, 100 + 15 * at, cell
        )
        for at, row in enumerate(rows)
        for column, cell in enumerate(row)
        if cell
    )


@pytest.mark.parametrize(
    "rows",
    [
        [
            ["ID", "Fruit", "Units", "Note"],
            ["1", "Pear", "388", "late"],
            ["2", "Fig", "42", ""],
            ["3", "Plum", "7", "late"],
        ],
        [
            ["Account", "Q1", "Q2", "Q3"],
            ["Grants", "1000", "", "1200"],
            ["Fees", "", "55", "60"],
            ["Net", "300", "655", "1260"],
        ],
    ],
)
def test_a_spreadsheet_without_gridlines(rows):
    assert blocks_of(sheet(rows)) == [table(*rows)]


def test_lines_that_start_with_a_year_are_not_columns():
    years = [f"{year} was a good year for it." for year in (2020, 2021, 2022)]
    assert "|" not in "".join(blocks_of(lines(72, 100, years)))


def test_a_title_row_is_not_the_header():
    assert blocks_of(boxed(100, [["Spring prices", "", ""], HEADER, *REST])) == [
        "Spring prices",
        table(HEADER, *REST),
    ]


def test_bands_without_walls_keep_their_columns():
    content = grid([70, 370], [100, 116, 132, 148, 164]) + cells([74, 174, 274], 112, [HEADER, *REST])
    content += "".join(rule(x, y, x, y + 16) for x in (170, 270) for y in (116, 148))
    assert blocks_of(content) == [table(HEADER, *REST)]


def test_rules_that_are_drawn_as_pictures():
    def line(x, y, width, height):
        return f"q {width} 0 0 {height} {x} {792 - y} cm BI /W 1 /H 1 /IM true /F /AHx ID 00> EI Q\n"

    rows = [["Fruit", "Sold"], ["Plum", "Yes"], ["Pear", "No"]]
    content = "".join(line(x, 148, 0.4, 48) for x in (70, 96, 130))
    content += "".join(line(70, y, 60, 0.4) for y in (100, 116, 132, 148))
    assert blocks_of(content + cells([72, 98], 112, rows)) == [table(*rows)]


@pytest.mark.parametrize("repeated", [[], [HEADER]])
def test_a_table_keeps_its_header_on_every_page(repeated):
    long = [[f"Kind {at}", "Kent", "1.00"] for at in range(38)]
    body = pdf(
        boxed(660, [HEADER, *FIRST]) + text(72, 760, "Draft"),
        boxed(72, repeated + long),
        boxed(72, repeated + REST),
    )
    assert pages_of(body)[1:] == [table(HEADER, *long), table(HEADER, *REST)]


@pytest.mark.parametrize(
    ("top", "above", "header"),
    [
        (660, "", ["Nut", "Grower", "Weight"]),
        (660, SENTENCE, ["Nut", "Grower", "2024"]),
        (200, "", ["Nut", "Grower", "2024"]),
    ],
)
def test_a_new_table_keeps_its_own_header(top, above, header):
    body = pdf(boxed(top, [HEADER, *FIRST]), text(72, 85, above) + boxed(110, [header, *REST]))
    assert pages_of(body)[1].split("\n\n")[-1] == table(header, *REST)


def test_a_year_in_a_running_header_goes_with_it():
    header = text(72, 40, "Annual report") + text(500, 40, "2026")
    assert pages_of(pdf(*[header + text(72, 200, SENTENCE)] * 3))[1:] == [SENTENCE] * 2


def test_a_centred_title_does_not_mix_the_lists_under_it():
    content = text(235, 80, "Options", size=36)
    sides = {
        40: ["Buy", "Fast", "Costs more every year", "Support"],
        330: ["Build", "Slow", "Cheap", "Staff"],
    }
    for x, (heading, *items) in sides.items():
        content += text(x, 160, heading, "bold", 20)
        for at, item in enumerate(items):
            content += text(x, 189 + 28 * at, "•", size=20) + text(x + 25, 190 + 28 * at, item, size=20)
    assert blocks_of(content)[1:] == [
        "## Buy",
        "- Fast\n- Costs more every year\n- Support",
        "## Build",
        "- Slow\n- Cheap\n- Staff",
    ]


def test_a_tight_heading_does_not_cut_off_the_first_line():
    written = [
        "The fox, which was known to all the farms nearby as",
        "Reynard, came back at dusk to the farm of the old",
        "Miller.",
    ]
    content = text(72, 100, "Overview", "bold", 14) + cells([72], 116, [[line] for line in written], step=15)
    assert blocks_of(content) == ["# Overview", " ".join(written)]


def test_an_ocr_layer_is_read_as_running_text():
    """Tesseract stretches each word, with the space after it, over the word's ink."""
    file = Pdf()
    widths = f"/Encoding/WinAnsiEncoding/FirstChar 32/LastChar 127/Widths[{' 500' * 96}]"
    file.fonts["ocr"] = file.add(simple_font("GlyphLessFont", widths))
    written = [
        "Some farm dogs bark when they hear",
        "Fred come home late from work with",
        "Anna down that long dark road here.",
    ]
    content = "BT 3 Tr "
    for at, (line, size) in enumerate(zip(written, (10, 11, 10), strict=True)):
        for place, word in enumerate(line.split()):
            stretch = 100 * 25 / (size / 2 * (len(word) + 1))
            content += (
                f"/ocr {size} Tf {stretch:.2f} Tz 1 0 0 1 {72 + 29 * place} {700 - 13 * at} Tm ({word} ) Tj "
            )
    file.page(content + "ET")
    assert blocks_of(file.save()) == [" ".join(written)]
