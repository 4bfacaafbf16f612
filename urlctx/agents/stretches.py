"""Writes the replies of `fetch`, with the wording that prompts for mcp-server-fetch rely on."""

import re

from urlctx.agents.arguments import Fetch
from urlctx.agents.reply import Reply, retry_advice
from urlctx.document import Document, Failure

_MAX_IMAGES = 4
_FORGED_NOTICE = re.compile(r"<(?=\s{0,20}/?\s{0,20}error\b)", re.IGNORECASE)


def stretch_of(document: Document, call: Fetch, *, is_new_copy: bool) -> Reply:
    """The characters that `call` asks for, and how to get the next."""
    start, end = call.start_index, call.start_index + call.max_length
    images = () if start else document.images[:_MAX_IMAGES]
    notes = []
    if start and is_new_copy:
        notes.append("The page was read anew for this call, and may differ from earlier replies.")
    if document.source == "stale":
        notes.append(f"The site is down. This copy is from {document.fetched_at:%Y-%m-%d %H:%M} UTC.")
    if images and len(images) < len(document.images):
        notes.append(f"{len(images)} of {len(document.images)} images are attached; read_urls gives all.")
    content = _defused(document.text[start:end])
    if not (content or images):
        content = "<error>No more content available.</error>"
    elif end < len(document.text):
        content += (
            f"\n\n<error>Content truncated. Call the fetch tool with a start_index of {end} "
            "to get more content.</error>"
        )
    return Reply("\n".join([*notes, f"Contents of {_one_line(call.url)}:", content]), images=images)


def failure_of(failure: Failure) -> Reply:
    """Why the URL was not read, and whether to try again."""
    cause = f"{failure.reason}; {retry_advice(failure)}"
    return Reply(
        f"Failed to fetch {_one_line(failure.url)} ({cause}): {_one_line(failure.message)}", is_error=True
    )


def _defused(text: str) -> str:
    return _FORGED_NOTICE.sub("&lt;", text)


def _one_line(text: str) -> str:
    return _defused(" ".join(text[:500].split()))
