"""HTML to Markdown: the main content, its metadata, and a refusal when the response is not the page."""

from w3lib.encoding import html_to_unicode

from urlctx.document import Reason
from urlctx.errors import refusal
from urlctx.extractors.base import Extraction, Payload, Refresh
from urlctx.extractors.html.head import read_head
from urlctx.extractors.html.markdown import write_markdown
from urlctx.extractors.html.metadata import find_headline, find_metadata, find_title
from urlctx.extractors.html.parsing import parse
from urlctx.extractors.html.selection import choose
from urlctx.extractors.html.structured import missing_facts
from urlctx.extractors.html.tables import data_tables
from urlctx.extractors.html.verdicts import check_access, check_rendered
from urlctx.extractors.html.walk import outline_of


def extract_html(payload: Payload) -> Extraction:
    """The page as Markdown. Raises `ReadError` when it is not the page, and `Refresh` when it forwards."""
    _, source = html_to_unicode(payload.content_type, payload.body, url=payload.url or None)
    tree = parse(source)
    head = read_head(tree, payload.url)
    outline = outline_of(tree, skip_menus=payload.mode != "full")
    headline = find_headline(head, outline)
    kept = choose(outline)
    content = [outline.blocks[index] for index in kept]
    check_access(source, tree, head, outline, content)
    if head.refresh and (head.refresh[0] <= 5 or sum(len(block.text) for block in content) < 300):
        raise Refresh(head.refresh[1])
    text = source
    if payload.mode != "raw":
        facts = missing_facts(head.entities, " ".join(block.text for block in content))
        if not facts:
            check_rendered(tree, head, outline, content)
        if payload.mode == "full":
            kept = list(range(len(outline.blocks)))
        body = write_markdown(outline, kept, data_tables(outline), head.base_url, payload.links)
        text = "\n\n".join(filter(None, (body, facts)))
        if not text:
            raise refusal(Reason.EMPTY, "the page holds no text")
    title = find_title(head, "" if headline is None else outline.blocks[headline].text)
    return Extraction(text=text, title=title, metadata=find_metadata(tree, head, outline, headline))
