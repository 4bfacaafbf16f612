"""Opening files: markers, metadata, damage, passwords, scans, forms and threads."""

import io
import logging
import multiprocessing
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from tests.pdf.builder import ENGINES, SENTENCE, Pdf, blocks_of, cells, grid, pages_of, pdf, read, scan, text
from urlctx.document import Metadata, Reason
from urlctx.errors import ReadError
from urlctx.extractors.base import Payload
from urlctx.extractors.pdf import convert, extract_pdf

HELLO = text(72, 100, "Hello there.")


def failure_of(body):
    with pytest.raises(ReadError) as caught:
        read(body)
    return caught.value.failure


@pytest.mark.parametrize("engine", ENGINES)
def test_every_page_has_a_marker_and_an_empty_one_says_so(engine):
    document = read(pdf(HELLO, "", text(72, 100, "Goodbye.")), engine=engine)
    assert document.text == (
        "<!-- page 1 -->\n\nHello there.\n\n<!-- page 2 -->\n\n[This page is blank.]\n\n"
        "<!-- page 3 -->\n\nGoodbye."
    )
    assert not document.images


def test_metadata():
    info = "/Title(Field\\nnotes)/Author(Test Kitchen)/Subject(Foxes)/CreationDate(D:20240229101500Z)"
    document = read(pdf(HELLO, HELLO, catalog="/Lang(en-GB)", info=info))
    assert document.title == "Field notes"
    assert document.metadata == Metadata(
        author="Test Kitchen", date="2024-02-29", language="en-GB", description="Foxes", page_count=2
    )


@pytest.mark.parametrize("stated", ["", "untitled", "Microsoft Word - draft3", "final.docx"])
def test_a_placeholder_title_gives_way_to_the_first_heading(stated):
    content = text(72, 80, "Field notes", "bold", 20) + text(72, 120, SENTENCE)
    document = read(pdf(content, info=f"/Title({stated})/CreationDate(D:20241399)"))
    assert (document.title, document.metadata.date) == ("Field notes", None)


@pytest.mark.parametrize("engine", ENGINES)
def test_an_empty_password_opens(engine):
    assert blocks_of(pdf(HELLO, password=b""), engine=engine) == ["Hello there."]


def test_bytes_around_the_file_are_ignored():
    assert blocks_of(b"Warning: headers sent\n" * 20 + pdf(HELLO) + b"\n<html></html>") == ["Hello there."]


@pytest.mark.parametrize(
    ("body", "reason", "cause"),
    [
        (pdf(HELLO, password=b"secret"), Reason.UNREADABLE, "needs a password"),
        (pdf(HELLO, HELLO, HELLO)[:-700], Reason.UNREADABLE, "cut off"),
        (b"%PDF-1.7\nnothing else\n%%EOF", Reason.UNREADABLE, "damaged"),
        (pdf("", "1 g 0 0 612 792 re f"), Reason.EMPTY, "blank"),
    ],
    ids=["password", "cut", "damaged", "blank"],
)
def test_refusals_name_the_cause(body, reason, cause):
    failure = failure_of(body)
    assert failure.reason == reason
    assert cause in failure.message


def test_a_missing_page_is_marked_in_place():
    file = Pdf()
    file.page(HELLO)
    file.pages.append("999 0 R")
    assert pages_of(file.save()) == ["Hello there.", "[This page is damaged and could not be read.]"]


def test_too_many_pages(monkeypatch):
    monkeypatch.setattr(convert, "MAX_PAGES", 2)
    assert failure_of(pdf(HELLO, HELLO, HELLO)).reason == Reason.TOO_COMPLEX


def test_the_placeholder_of_a_dynamic_form_is_not_the_document():
    file = Pdf()
    file.page(text(72, 100, "Please wait... You can upgrade to the latest version of Adobe Reader."))
    catalog = f"/NeedsRendering true/AcroForm<</Fields[]/XFA {file.add('', '<xdp/>')}>>"
    assert "XFA" in failure_of(file.save(catalog)).message


def test_a_thousand_pages():
    pages = pages_of(pdf(*(text(72, 60, f"Page {number}") for number in range(1, 1001))))
    assert pages == [f"Page {number}" for number in range(1, 1001)]


def test_scanned_pages_are_images_up_to_a_count(monkeypatch):
    monkeypatch.setattr(convert, "MAX_PAGE_IMAGES", 1)
    body = pdf(HELLO, scan(), scan())
    assert pages_of(body)[1:] == [
        "[This page has no text; it is supplied as an image.]",
        "[This page has no text.]",
    ]
    (image,) = read(body).images
    with Image.open(io.BytesIO(image.data)) as picture:
        grey = picture.convert("L")
    assert image.page == 2
    assert grey.getpixel((10, 10)) < 50 < 200 < grey.getpixel((image.width - 10, 10))


def test_a_stamp_is_not_a_text_layer_but_invisible_text_is():
    document = read(pdf(scan() + text(500, 780, "DOC-0001"), scan() + "3 Tr " + text(72, 300, SENTENCE)))
    assert [image.page for image in document.images] == [1]
    assert "DOC-0001" in document.text
    assert SENTENCE in document.text


@pytest.mark.parametrize("engine", ENGINES)
def test_text_without_a_map_is_not_passed_off_as_text(engine):
    document = read(pdf(HELLO + text(72, 200, "7KHTXLFNEURZQIR[MXPSVRYHUWKH" * 2, "unmapped")), engine=engine)
    assert "Hello there." in document.text
    assert "7KH" not in document.text
    assert "fonts on this page" in document.text
    assert len(document.images) == 1


@pytest.mark.parametrize("listed", [True, False], ids=["in a form", "orphaned"])
def test_form_values_stand_beside_their_labels(listed):
    file = Pdf()
    fields = {
        "Name:": "/FT/Tx/V(Test Kitchen)",
        "Member:": "/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 2 0 R>>>>",
        "Retired:": "/FT/Btn/V/Off/AS/Off",
        "Country:": "/FT/Ch/Ff 131072/Opt[(Chile)(Norway)]/V(Norway)",
        "PIN:": "/FT/Tx/Ff 8192/V(1234)",
        "Hidden:": "/FT/Tx/F 2/V(internal)",
    }
    widgets = " ".join(
        file.add(
            f"<</Type/Annot/Subtype/Widget/T(f{at})/Rect[150 {688 - 40 * at} 300 {704 - 40 * at}]{field}>>"
        )
        for at, field in enumerate(fields.values())
    )
    note = file.add("<</Type/Annot/Subtype/FreeText/Rect[72 300 300 316]/Contents(Typed by hand)>>")
    file.page(cells([72], 100, [[label] for label in fields], step=40), f"/Annots[{widgets} {note}]")
    body = file.save(f"/AcroForm<</Fields[{widgets}]>>" if listed else "")
    assert blocks_of(body) == [
        *("Name: Test Kitchen", "Member: ☒", "Retired: ☐", "Country: Norway", "PIN:", "Hidden:"),
        "Typed by hand",
    ]


def numbered_file(number):
    return pdf(
        *[grid([70, 170, 270], [88, 104, 120]) + cells([72, 172], 100, ["AB", [str(number), "x"]])] * 5
    )


def text_of_numbered_file(number):
    return read(numbered_file(number)).text


def test_threads():
    with ThreadPoolExecutor(8) as threads:
        texts = list(threads.map(text_of_numbered_file, range(80)))
    assert all(found.count(f"| {number} | x |") == 5 for number, found in enumerate(texts))


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_while_other_threads_read():
    expected = text_of_numbered_file(7)
    with ThreadPoolExecutor(2) as threads:
        busy = threads.map(text_of_numbered_file, range(60))
        with multiprocessing.get_context("fork").Pool(2) as children:
            assert children.map_async(text_of_numbered_file, [7, 7]).get(60) == [expected, expected]
        assert len(list(busy)) == 60


def test_pdfminer_is_imported_only_when_needed():
    script = (
        "import sys; from urlctx.extractors.dispatch import extract;"
        "extract(sys.stdin.buffer.read()); sys.exit('pdfminer' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=pdf(HELLO), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_pdfminer_logs_nothing(caplog):
    caplog.set_level(logging.DEBUG)
    assert blocks_of(HELLO + "/oops g", engine="pdfminer") == ["Hello there."]
    assert not caplog.records


def test_damaged_files_are_read_or_refused():
    """Called without the dispatcher, which would turn a crash into a refusal."""
    generator = random.Random(4)
    sound = numbered_file(1)
    outcomes = set()
    for _ in range(300):
        body = bytearray(sound)
        for _ in range(generator.randint(1, 40)):
            body[generator.randrange(len(body))] = generator.choice(b"0123456789 -./<>[]")
        try:
            outcomes.add(extract_pdf(Payload(body=bytes(body), media_type="application/pdf")).text[:15])
        except ReadError as error:
            outcomes.add(error.failure.reason)
    assert outcomes - {Reason.EMPTY} == {"<!-- page 1 -->", Reason.UNREADABLE}
