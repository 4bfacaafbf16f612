"""Loads the labelled web pages. Each loader takes the folder that holds all the corpora."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Page:
    """A saved page. `truth` is its main text (WCXB), or its "with" and "without" snippets (trafilatura)."""

    url: str
    body: bytes
    truth: Any
    kind: str = ""
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def host(self) -> str:
        """The site that the page belongs to; cross-validation never splits one."""
        return (urlsplit(self.url).hostname or self.url).removeprefix("www.")


def wcxb_pages(corpus: Path) -> Iterator[Page]:
    """The development split of the Web Content Extraction Benchmark, with each page's type as `kind`."""
    split = corpus / "wcxb" / "dev"
    for path in sorted((split / "ground-truth").glob("*.json")):
        record = json.loads(path.read_bytes())
        labels = record["ground_truth"]
        yield Page(
            url=record.get("url") or "",
            body=gzip.decompress((split / "html" / f"{path.stem}.html.gz").read_bytes()),
            truth=labels.get("main_content") or "",
            kind=_page_type(record),
            metadata={
                "title": labels.get("title"),
                "author": labels.get("author"),
                "date": labels.get("publish_date"),
            },
        )


def _page_type(record: dict[str, Any]) -> str:
    label = (record.get("_internal") or {}).get("page_type")
    if isinstance(label, dict):
        label = label.get("primary")
    return "collection" if label == "category" else label or "article"


def trafilatura_pages(corpus: Path) -> Iterator[Page]:
    """Trafilatura's evaluation pages, labelled with snippets that must and must not be extracted."""
    root = corpus / "trafilatura"
    for url, labels in json.loads((root / "evaldata.json").read_bytes()).items():
        path = next(p for folder in ("cache", "eval") if (p := root / folder / labels["file"]).exists())
        metadata = {key: labels.get(key) for key in ("title", "author", "date")}
        yield Page(url=url, body=path.read_bytes(), truth=labels, metadata=metadata)
