"""An interaction, as generateContent's reply."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from urlctx.interactions import Event, Interaction, Usage, events, steps

_Object = dict[str, Any]


def whole(interaction: Interaction, *, with_text: bool = True) -> _Object:
    """The complete reply. A stream's last chunk is this without the text, which has been sent."""
    text = interaction.output_text if with_text else ""
    parts: list[_Object] = [{"text": text}] if text else []
    candidate: _Object = {"finishReason": "MAX_TOKENS" if interaction.status == "incomplete" else "STOP"}
    grounding = _grounding(interaction)
    for step in interaction.steps:
        match step:
            case steps.FunctionCallStep():
                parts.append({"functionCall": {"id": step.id, "name": step.name, "args": step.arguments}})
            case steps.UrlContextResult():
                candidate["urlContextMetadata"] = {"urlMetadata": list(map(_url_metadata, step.result))}
            case steps.GoogleSearchCall():
                grounding["webSearchQueries"] = step.arguments.queries
            case steps.GoogleSearchResult():
                grounding["searchEntryPoint"] = {"renderedContent": step.result[0].search_suggestions}
    if grounding:
        candidate["groundingMetadata"] = grounding
    reply = _reply(interaction, parts or [{"text": ""}], candidate)
    return {**reply, "usageMetadata": _usage(interaction.usage)} if interaction.usage else reply


async def chunks(stream: AsyncGenerator[Event, None]) -> AsyncGenerator[_Object, None]:
    """A chunk for each piece of text, then one with everything else."""
    async with aclosing(stream):
        async for event in stream:
            match event:
                case events.InteractionCreated():
                    interaction = event.interaction
                case events.StepDelta(delta=events.Delta(type="text", text=text)):
                    yield _reply(interaction, [{"text": text}], {})
                case events.InteractionCompleted():
                    yield whole(event.interaction, with_text=False)


def _reply(interaction: Interaction, parts: list[_Object], candidate: _Object) -> _Object:
    return {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, **candidate}],
        "modelVersion": interaction.model,
        "responseId": interaction.id,
    }


def _url_metadata(result: steps.UrlResult) -> _Object:
    return {"retrievedUrl": result.url, "urlRetrievalStatus": f"URL_RETRIEVAL_STATUS_{result.status.upper()}"}


def _grounding(interaction: Interaction) -> _Object:
    """Google's older shape lists each source once, and each span once with its sources' positions."""
    sources: dict[tuple[str, str], int] = {}
    spans: dict[tuple[int, int, str], set[int]] = {}
    for citation in interaction.citations:
        position = sources.setdefault((citation.url, citation.title), len(sources))
        spans.setdefault((citation.start_index, citation.end_index, citation.cited_text), set()).add(position)
    if not sources:
        return {}
    return {
        "groundingChunks": [{"web": {"uri": url, "title": title}} for url, title in sources],
        "groundingSupports": [
            {
                "segment": {"partIndex": 0, "startIndex": start, "endIndex": end, "text": text},
                "groundingChunkIndices": sorted(positions),
            }
            for (start, end, text), positions in spans.items()
        ],
    }


def _usage(usage: Usage) -> _Object:
    def details(counts: list[steps.ModalityDetail]) -> list[_Object]:
        return [{"modality": count.modality, "tokenCount": count.token_count} for count in counts]

    return {
        "promptTokenCount": usage.total_input_tokens,
        "candidatesTokenCount": usage.total_output_tokens,
        "thoughtsTokenCount": usage.total_thought_tokens,
        "toolUsePromptTokenCount": usage.total_tool_use_tokens,
        "cachedContentTokenCount": usage.total_cached_tokens,
        "totalTokenCount": usage.total_tokens,
        "promptTokensDetails": details(usage.input_tokens_details),
        "toolUsePromptTokensDetails": details(usage.tool_use_input_tokens_details),
    }
