"""HTML extraction beside its peers: accuracy cross-validated by site, CPU time, refusals and growth.

Set URLCTX_CHART to a path to have the accuracy-against-speed chart drawn there as SVG.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from w3lib.encoding import html_to_unicode

from benchmarks.corpora import Page, trafilatura_pages, wcxb_pages
from benchmarks.metrics import Score, shingle_score, snippet_score, visible_text, wcxb_score, word_score
from benchmarks.report import Table, cpu_seconds
from benchmarks.training.html import Trainer
from benchmarks.training.html.examples import FOLDS, fold_of, load_examples
from urlctx.errors import ReadError
from urlctx.extractors.dispatch import extract
from urlctx.extractors.html import extract_html
from urlctx.extractors.html.model import Model
from urlctx.extractors.html.parsing import decode_and_parse

Tool = Callable[[Page], str]

US = "urlctx"
BASELINE = "trafilatura"
# Tools take turns on short runs of pages, so that a busy spell on the machine slows them all alike.
PAGES_PER_TURN = 50


@dataclass
class Result:
    """What one tool made of one corpus."""

    texts: list[str]
    milliseconds: float


def _urlctx(page: Page, models: Sequence[Model] | None = None) -> str:
    custom = models and {"text/html": partial(extract_html, model=models[fold_of(page.host)])}
    try:
        return extract(page.body, page.url, "text/html", extractors=custom).text
    except ReadError:
        return ""


def _trafilatura(page: Page) -> str:
    options = {"output_format": "markdown", "include_links": True, "include_comments": False}
    return import_module("trafilatura").extract(page.body, url=page.url, **options) or ""


def _rs_trafilatura(page: Page) -> str:
    return import_module("rs_trafilatura").extract_bytes(page.body, url=page.url).main_content or ""


def _resiliparse(page: Page) -> str:
    source = html_to_unicode(None, page.body)[1]
    return import_module("resiliparse.extract.html2text").extract_plain_text(source, main_content=True)


PEERS: dict[str, Tool] = {
    BASELINE: _trafilatura,
    "rs-trafilatura": _rs_trafilatura,
    "resiliparse": _resiliparse,
}
WRITES_MARKDOWN = (US, BASELINE)


def run(corpus: Path) -> Iterator[Table]:
    """Time the shipped model; score models that have not seen the site of the page that they read."""
    peers = {name: tool for name, tool in PEERS.items() if find_spec(name.replace("-", "_"))}
    wcxb, snippets = list(wcxb_pages(corpus)), list(trafilatura_pages(corpus))
    on_wcxb, on_snippets = (_race({US: _urlctx, **peers}, pages) for pages in (wcxb, snippets))
    trainer = Trainer(load_examples(corpus))
    models = [trainer.model(without_fold=fold) for fold in range(FOLDS)]
    for results, pages in ((on_wcxb, wcxb), (on_snippets, snippets)):
        results[US].texts = [visible_text(_urlctx(page, models)) for page in pages]

    scores = {name: wcxb_score(wcxb, result.texts) for name, result in on_wcxb.items()}
    skipped = "".join(f"; {name} skipped, not installed" for name in PEERS if name not in peers)
    yield _overview(f"HTML: WCXB, {len(wcxb):,} pages{skipped}", scores, on_wcxb)
    yield _by_kind(wcxb, on_wcxb)
    found = {name: snippet_score(snippets, result.texts) for name, result in on_snippets.items()}
    yield _overview(f"HTML: trafilatura's set, {len(snippets)} pages", found, on_snippets)
    yield _refusals([*wcxb, *snippets], on_wcxb[US].texts + on_snippets[US].texts)
    yield _growth()
    if chart := os.environ.get("URLCTX_CHART"):
        _draw(Path(chart), {name: (1000 / on_wcxb[name].milliseconds, s.f1) for name, s in scores.items()})


def _race(tools: dict[str, Tool], pages: list[Page]) -> dict[str, Result]:
    results = {name: Result([], 0) for name in tools}
    for tool in tools.values():
        tool(pages[0])  # imports and models are loaded once, outside the timing
    for start in range(0, len(pages), PAGES_PER_TURN):
        for name, tool in tools.items():
            seconds, texts = cpu_seconds(partial(list, map(tool, pages[start : start + PAGES_PER_TURN])))
            results[name].milliseconds += 1000 * seconds / len(pages)
            results[name].texts += map(visible_text, texts) if name in WRITES_MARKDOWN else texts
    return results


def _overview(title: str, scores: dict[str, Score], results: dict[str, Result]) -> Table:
    rows = [
        [
            name,
            *(f"{value:.4f}" for value in scores[name]),
            f"{result.milliseconds:.2f}",
            f"{results[BASELINE].milliseconds / result.milliseconds:.1f}",
        ]
        for name, result in results.items()
    ]
    return Table(
        title, ["Extractor", "Precision", "Recall", "F1", "CPU ms a page", f"Speed, {BASELINE} = 1"], rows
    )


def _by_kind(pages: list[Page], results: dict[str, Result]) -> Table:
    def row(label: str, kind: str, measure: Callable[[str, str], Score]) -> list[object]:
        chosen = [index for index, page in enumerate(pages) if page.kind == kind]
        means = (Score.mean(measure(r.texts[i], pages[i].truth) for i in chosen) for r in results.values())
        return [label, len(chosen), *(f"{score.f1:.3f}" for score in means)]

    rows = [row(kind, kind, word_score) for kind in sorted({page.kind for page in pages})]
    rows.append(row("article, by word 4-grams", "article", shingle_score))
    return Table("HTML: WCXB F1 by page type", ["Type", "Pages", *results], rows)


def _refusals(pages: list[Page], texts: list[str]) -> Table:
    labelled = [(page, text) for page, text in zip(pages, texts, strict=True) if page.truth]
    refused = [page for page, text in labelled if not text]
    counts = {
        "with a reference": len(refused),
        "with most of it in their markup": sum(map(_has_content, refused)),
    }
    rows = [
        [f"Refused pages {which}", count, f"{count / len(labelled):.2%}"] for which, count in counts.items()
    ]
    return Table(f"HTML: refusals among {len(labelled):,} labelled pages", ["", "Pages", "Share"], rows)


def _has_content(page: Page) -> bool:
    """Some references were written from what scripts showed, and the saved page is only the shell."""
    text = decode_and_parse(page.body, None, page.url)[1].text(separator=" ")
    return word_score(text, page.truth if page.kind else " ".join(page.truth["with"])).recall > 0.5


_GROWTH_SCRIPT = r"""
import sys, time
from urlctx.extractors.dispatch import extract
section = (
    '<section class="entry"><h2>Entry {0}</h2><p>Reading {0} was taken at the '
    '<a href="/quay/{0}">north quay</a>, and is <b>within</b> the usual range.</p>'
    '<table><tr><th>Depth</th><td>{0} cm</td></tr></table></section>'
)
body = "".join(map(section.format, range(int(sys.argv[1]) * 1_000_000 // len(section)))).encode()
extract(b"<p>Load the model first.</p>", content_type="text/html")
started = time.process_time()
extract(body, "https://example.com/", "text/html")
peak = [line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")][0]
print(f"{time.process_time() - started:.2f}", int(peak) // 1024)
"""


def _growth() -> Table:
    """Each size runs in a fresh process, whose peak memory Linux reports."""
    command = [sys.executable, "-c", _GROWTH_SCRIPT]
    rows = [[size, *subprocess.check_output([*command, str(size)], text=True).split()] for size in (3, 30)]
    return Table("HTML: growth with size", ["Page, MB", "CPU seconds", "Peak memory, MB"], rows)


def _draw(path: Path, points: dict[str, tuple[float, float]]) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, point in points.items():
        axes.plot(*point, "o", markersize=9, color="#d1495b" if name == US else "#5c6b73")
        axes.annotate(name, point, xytext=(0, 9), textcoords="offset points", ha="center")
    axes.set(xlabel="Pages per CPU-second", ylabel="F1 on WCXB", title="Main-content extraction")
    axes.margins(0.15)
    axes.set_xlim(left=0)
    axes.spines[["top", "right"]].set_visible(False)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": US}):
        figure.savefig(path, format="svg", metadata={"Date": None})
