"""HTML to Markdown: the main content, its metadata, and a refusal when the response is not the page."""

from urlctx.document import Reason
from urlctx.errors import ReadError, refusal
from urlctx.extractors.base import Extraction, Payload
from urlctx.extractors.html.error_pages import check_not_an_error_page
from urlctx.extractors.html.escaping import strip_invisible
from urlctx.extractors.html.markdown import write_markdown
from urlctx.extractors.html.metadata import find_metadata, find_title
from urlctx.extractors.html.model import Model, load_model
from urlctx.extractors.html.reading import Reading, read_page, with_late_content
from urlctx.extractors.html.shells import check_refresh, check_rendered
from urlctx.extractors.html.structured import missing_facts
from urlctx.extractors.html.tables import data_tables
from urlctx.extractors.html.walk import outline_of
from urlctx.extractors.html.walls import check_access

__all__ = ["explain", "extract_html"]

_EXCERPT = 90


def extract_html(payload: Payload, model: Model | None = None) -> Extraction:
    """The page as Markdown. Raises `ReadError` when it is not the page, and `Refresh` when it forwards.

    `model` replaces the built-in one, as cross-validation must.
    """
    model = model or load_model()
    page = _vetted(read_page(payload, model), model)
    return _with_metadata(_text(page, payload), page)


def explain(payload: Payload) -> Extraction:
    """An extractor whose text lists the page's blocks, kept and dropped, with their scores."""
    page = read_page(payload, load_model())
    lines = []
    try:
        page = _vetted(page, load_model())
        _text(page, payload)
    except ReadError as error:
        lines.append(f"The page is refused as {error}.")
    blocks, selection = page.outline.blocks, page.selection
    kept = set(selection.kept)
    lines += [
        f"Kept {len(kept)} of {len(blocks)} blocks; the threshold is {selection.threshold:.2f}.",
        f"Hidden elements and {page.outline.skipped_menus} navigation menus were not scored.",
        "A * marks a block that its place decided, such as a headline or a table's cell.",
        "",
    ]
    for index, (block, score) in enumerate(zip(blocks, selection.scores.tolist(), strict=True)):
        box = page.outline.boxes[block.box]
        element = ".".join([box.tag, *(box.attributes.get("class") or "").split()[:1]])
        overruled = "*" if (index in kept) != (score >= selection.threshold) else " "
        excerpt = block.text if len(block.text) <= _EXCERPT else block.text[: _EXCERPT - 1] + "…"
        lines.append(
            f"{'keep' if index in kept else 'drop'}{overruled} {score:.2f}  {element:20.20}  {excerpt}"
        )
    return _with_metadata(strip_invisible("\n".join(lines)), page)


def _vetted(page: Reading, model: Model) -> Reading:
    # Walls are judged first, on what is visible, so that what a site withholds is never revealed.
    check_access(page)
    check_refresh(page)
    return with_late_content(page, model)


def _text(page: Reading, payload: Payload) -> str:
    if payload.mode == "raw":
        return page.source
    outline, kept, tables = page.outline, page.selection.kept, page.tables
    if payload.mode == "full":
        outline = outline_of(page.tree, skip_menus=False)
        kept, tables = list(range(len(outline.blocks))), data_tables(outline)
    entities = [*page.head.entities, *filter(None, [page.head.tagged_product])]
    facts = missing_facts(entities, " ".join([outline.blocks[index].text for index in kept]))
    if not facts:
        check_not_an_error_page(page)
        check_rendered(page)
    body = write_markdown(outline, kept, tables, page.head.base_url, payload.links)
    if not (body.strip() or facts):
        raise refusal(Reason.EMPTY, "the page holds no text")
    return "\n\n".join(filter(None, (body, facts)))


def _with_metadata(text: str, page: Reading) -> Extraction:
    metadata = find_metadata(page.tree, page.head, page.outline, page.headline)
    return Extraction(text=text, title=find_title(page.head, page.headline_text), metadata=metadata)
