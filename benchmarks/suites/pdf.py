"""PDF to Markdown: reading order, headings, tables, languages and CPU time, beside other readers."""

import io
import logging
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import fmean

import pypdfium2

from benchmarks.pdf_metrics import heading_score, reading_score, table_score
from benchmarks.report import Table, cpu_seconds
from urlctx.extractors.dispatch import extract

Reader = Callable[[bytes], str]
SETS = ("readoc", "tables", "languages")
PDFMINER_ENGINE = {"application/pdf": "urlctx.extractors.pdf:extract_pdf_with_pdfminer"}
# The files that PDFium alone misreads, and the script that most of the letters of each must be in.
AWKWARD = {
    "kampo": "[ぁ-鿿]",
    "jo": "[ぁ-鿿]",
    "issue-791-non-unicode-cmap": "[a-zá-ž]",
    "issue_566_test_1": "[A-Za-z一-鿿]",
}


def urlctx_reader(extractors: dict[str, str] | None = None) -> Reader:
    return lambda body: extract(body, content_type="application/pdf", extractors=extractors).text


def pdfium_reader() -> Reader:
    def read(body: bytes) -> str:
        with pypdfium2.PdfDocument(body) as document:
            return "\n".join(page.get_textpage().get_text_range() for page in document)

    return read


def pdfminer_reader() -> Reader:
    from pdfminer.high_level import extract_text

    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    return lambda body: extract_text(io.BytesIO(body))


def markitdown_reader() -> Reader:
    import pdfplumber  # noqa: F401  (comes with markitdown's "pdf" extra, without which it reads no PDF)
    from markitdown import StreamInfo
    from markitdown.converters import PdfConverter

    return lambda body: PdfConverter().convert(io.BytesIO(body), StreamInfo(extension=".pdf")).markdown


def liteparse_reader() -> Reader:
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True, num_workers=1)
    return lambda body: parser.parse(body).text


def inspector_reader() -> Reader:
    from pdf_inspector import process_pdf_bytes

    return lambda body: process_pdf_bytes(body).markdown or ""


READERS = {
    "urlctx": urlctx_reader,
    "urlctx, pdfminer engine": partial(urlctx_reader, PDFMINER_ENGINE),
    "pypdfium2, plain text": pdfium_reader,
    "pdfminer.six": pdfminer_reader,
    "markitdown": markitdown_reader,
    "liteparse": liteparse_reader,
    "pdf-inspector": inspector_reader,
}


def run(corpus: Path) -> Iterator[Table]:
    files = {name: sorted((corpus / "pdf" / name).glob("*.pdf")) for name in SETS}
    quality, seconds = [], {}
    for name, make_reader in READERS.items():
        try:
            read = make_reader()
        except ImportError:
            quality.append([name, "skipped: not installed", *[""] * 6])
            continue
        read(files["tables"][0].read_bytes())  # Imports and first-use caches are not timed.
        texts, seconds[name] = {}, []
        for paths in files.values():
            bodies = [path.read_bytes() for path in paths]
            spent, found = cpu_seconds(partial(list, map(read, bodies)))
            texts.update(zip(paths, found, strict=True))
            seconds[name].append(spent)
        quality.append([name, *(f"{score:.3f}" for score in scores(files, texts))])
    measures = [
        "readoc reading",
        "readoc headings",
        "Tables",
        "Ruled",
        "Unruled",
        "Languages",
        "Their headings",
    ]
    yield Table("PDF quality", ["Reader", *measures], quality)
    yield Table(
        "PDF CPU seconds, and as a multiple of urlctx's",
        ["Reader", *SETS, "All"],
        [[name, *relative(spent, seconds["urlctx"])] for name, spent in seconds.items()],
    )
    yield Table(
        "Awkward PDFs: letters in the right script, of all letters",
        ["File", "urlctx", "pypdfium2, plain text"],
        [awkward(corpus / "pdf/awkward" / f"{name}.pdf", script) for name, script in AWKWARD.items()],
    )
    yield Table(
        "Long PDFs, made by repeating the readoc pages",
        ["Pages", "MB", "CPU seconds", "ms a page"],
        [long_document(files["readoc"], count) for count in (100, 1000)],
    )


def scores(files: dict[str, list[Path]], texts: dict[Path, str]) -> Iterator[float]:
    for metric, name, kind in (
        (reading_score, "readoc", ""),
        (heading_score, "readoc", ""),
        (table_score, "tables", ""),
        (table_score, "tables", "grid"),
        (table_score, "tables", "booktabs"),
        (reading_score, "languages", ""),
        (heading_score, "languages", ""),
    ):
        paths = [path for path in files[name] if kind in path.name]
        yield fmean(metric(texts[path], path.with_suffix(".md").read_text("utf-8")) for path in paths)


def relative(spent: list[float], ours: list[float]) -> list[str]:
    pairs = zip([*spent, sum(spent)], [*ours, sum(ours)], strict=True)
    return [f"{theirs:.2f} ({theirs / own:.1f}×)" for theirs, own in pairs]


def awkward(path: Path, script: str) -> list[str]:
    row = [path.stem]
    for read in (urlctx_reader(), pdfium_reader()):
        text = re.sub("<!--.*?-->", "", read(path.read_bytes()))
        row.append(f"{len(re.findall(script, text)):,} of {sum(map(str.isalpha, text)):,}")
    return row


def long_document(paths: list[Path], page_count: int) -> list[object]:
    saved = io.BytesIO()
    with pypdfium2.PdfDocument.new() as joined:
        sources = [pypdfium2.PdfDocument(path) for path in paths]
        for source in cycle(sources):
            if not (missing := page_count - len(joined)):
                break
            joined.import_pages(source, list(range(min(missing, len(source)))))
        joined.save(saved)
    body = saved.getvalue()
    spent, _ = cpu_seconds(partial(urlctx_reader(), body))
    return [f"{page_count:,}", f"{len(body) / 1e6:.1f}", f"{spent:.2f}", f"{1000 * spent / page_count:.1f}"]
