"""The texts that the estimator is fitted on and measured with."""

import gettext
import json
import random
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import urlctx
from benchmarks.corpora import trafilatura_pages, wcxb_pages
from benchmarks.training.tokens.generated import generated_texts

TRANSLATIONS = Path("/usr/share/locale")
# Characters taken from one page, and bytes from one language, so that none outweighs the rest.
PAGE_SHARE = 5_000
LANGUAGE_SHARE = 60_000


@dataclass(frozen=True)
class Text:
    """`part` is the row that it is reported in. Cross-validation never splits a `group`."""

    part: str
    group: str
    text: str


def all_texts(corpus: Path) -> list[Text]:
    """Every text, in a fixed order."""
    generated = (Text("generated", str(n), text) for n, (_, text) in enumerate(generated_texts(seed=0)))
    return [*_token_corpus(corpus), *_pages(corpus), *_pdfs(corpus), *_translations(), *_code(), *generated]


def token_corpus_rows(corpus: Path) -> list[dict]:
    """The `tokens` corpus: each row has a text and its exact counts."""
    return [json.loads(line) for line in (corpus / "tokens" / "tokens.jsonl").read_bytes().splitlines()]


def _token_corpus(corpus: Path) -> Iterator[Text]:
    rows = token_corpus_rows(corpus)
    sources = defaultdict(set)
    for row in rows:
        sources[row["kind"]].add(row["source"])
    for row in rows:
        # Each language's prose comes from a single file, so there the passage is the group.
        yield Text("`tokens`", row["source"] if len(sources[row["kind"]]) > 1 else row["id"], row["text"])


def _pages(corpus: Path) -> Iterator[Text]:
    for number, page in enumerate(chain(wcxb_pages(corpus), trafilatura_pages(corpus))):
        if number % 4 == 0:
            yield Text("page source", page.host, _excerpt(page.body.decode(errors="replace"), 3_000))
        with suppress(urlctx.ReadError):
            document = urlctx.extract(page.body, page.url, mode="main" if number % 8 else "full")
            yield Text("our Markdown of pages", page.host, _excerpt(document.text, PAGE_SHARE))


def _pdfs(corpus: Path) -> Iterator[Text]:
    for folder in ("readoc", "tables", "languages"):
        for path in sorted((corpus / "pdf" / folder).rglob("*.pdf")):
            try:
                text = urlctx.extract(path.read_bytes()).text
            except urlctx.ReadError:
                continue
            # Outside readoc, files share their text and differ in typesetting, so a folder is one group.
            yield Text(
                "our Markdown of PDFs", path.name if folder == "readoc" else folder, _excerpt(text, 20_000)
            )


def _translations() -> Iterator[Text]:
    """The system's message catalogues: the one source at hand for well over a hundred languages."""
    for language in sorted(TRANSLATIONS.glob("*/LC_MESSAGES")):
        messages = sorted({message for path in language.glob("*.mo") for message in _messages(path)})
        random.Random(0).shuffle(messages)
        # Longer messages are more like prose than menu entries and country names are.
        messages.sort(key=lambda message: len(message.encode()) < 40)
        text = " ".join(messages).encode()[:LANGUAGE_SHARE].decode(errors="ignore")
        for start in range(0, len(text) - 200, 2_000):
            yield Text("translations", f"{language.parent.name} {start}", text[start : start + 2_000])


def _messages(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            catalogue = gettext.GNUTranslations(file)._catalog
    except (OSError, ValueError, LookupError):
        return []
    return [" ".join(message.split()) for original, message in catalogue.items() if original]


def _code() -> Iterator[Text]:
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        yield Text("Python source", path.name, _excerpt(path.read_text(encoding="utf-8"), 3_000))


def _excerpt(text: str, length: int) -> str:
    start = random.Random(len(text)).randrange(max(1, len(text) - length))
    return text[start : start + length]
