"""`urlctx ask`."""

import asyncio
import sys
from typing import TYPE_CHECKING, Any

import click

from urlctx.cli.options import Text, engine_options
from urlctx.cli.terminal import one_line, print_json, print_status, print_text
from urlctx.document import Document, Failure, Result
from urlctx.urls import find_urls

if TYPE_CHECKING:
    from urlctx.interactions import Interaction


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="PROMPT", type=Text())
@click.option(
    "--model", default="extractive", show_default=True, help="Or provider:model, such as openai:gpt-5."
)
@click.option("--json", "as_json", is_flag=True, help="Print the whole interaction as JSON.")
@click.option("--max-tokens", type=click.IntRange(min=1), help="The budget for fetched content.")
@click.option("--search", metavar="URL", help="Also search, with this SearXNG instance.")
@engine_options()
def ask(
    words: tuple[str, ...],
    model: str,
    as_json: bool,
    max_tokens: int | None,
    search: str | None,
    engine_settings: dict[str, Any],
) -> None:
    """Answer a prompt from the URLs in it, with citations. Exits with 1 if any of them fails."""
    from urlctx.client import AsyncClient

    prompt = " ".join(words)
    if not search and not find_urls(prompt):
        raise click.UsageError("the prompt holds no URL; write each in full, with https://")
    tools: list[dict[str, Any]] = [
        {"type": "url_context"} | ({"max_tokens": max_tokens} if max_tokens else {})
    ]
    tools += [{"type": "google_search"}] if search else []
    results: list[Result] = []

    def note(result: Result) -> None:
        results.append(result)
        print_status(result)

    async def answer() -> "Interaction":
        async with AsyncClient(search=search, **engine_settings) as client:
            return await client.interactions.create(model=model, input=prompt, tools=tools, on_result=note)

    interaction = asyncio.run(answer())
    if as_json:
        print_json(interaction.to_dict())
    else:
        print_text(_with_sources(interaction, [result for result in results if isinstance(result, Document)]))
    sys.exit(int(any(isinstance(result, Failure) for result in results)))


def _with_sources(interaction: "Interaction", documents: list[Document]) -> str:
    """The answer with a marker such as [1] or [2, p. 3] after each cited span, then the numbered sources."""
    numbers = {document.url: number for number, document in enumerate(documents, 1)}
    markers: dict[int, dict[str, None]] = {}
    for citation in interaction.citations:
        page = f", p. {citation.page}" if citation.page else ""
        markers.setdefault(citation.end_char, {})[f"[{numbers[citation.url]}{page}]"] = None
    text = interaction.output_text
    for end in sorted(markers, reverse=True):
        text = f"{text[:end]} {''.join(markers[end])}{text[end:]}"
    sources = [
        one_line(f"[{numbers[document.url]}] {document.title} {document.url}") for document in documents
    ]
    return "\n".join([text.rstrip(), "", "Sources:", *sources]) if sources else text
