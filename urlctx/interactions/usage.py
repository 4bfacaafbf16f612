"""Token accounting: what the caller sent, apart from what was fetched."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import msgspec

from urlctx.interactions.steps import ModalityDetail, ModalityTokens, Usage
from urlctx.models import Finish, Message, ModelRequest

# An attached image is passed on unopened, so it is counted at Gemini's flat rate.
_ATTACHMENT_TOKENS = 1120


def measure(request: ModelRequest, reply: Message, finish: Finish, count: Callable[[str], int]) -> Usage:
    """The usage of one model call. A provider gives one input total, which is split as the estimates are."""
    context = request.context
    page_images = context.images if context else ()
    fetched_images = sum(image.tokens for image in page_images)
    fetched_text = context.tokens - fetched_images if context and context.documents else 0
    attachments = sum(len(message.images) for message in request.messages) - len(page_images)
    own_text = request.prompt.replace(context.text, "", 1) if context and fetched_text else request.prompt
    if request.functions:
        own_text += msgspec.json.encode(request.functions).decode()

    parts = [count(own_text), attachments * _ATTACHMENT_TOKENS, fetched_text, fetched_images]
    if finish.input_tokens is not None:
        parts = apportion(finish.input_tokens, parts)
    sent, fetched = _by_modality(*parts[:2]), _by_modality(*parts[2:])
    output = count(reply.as_text()) if finish.output_tokens is None else finish.output_tokens
    return Usage(
        total_input_tokens=sum(parts[:2]),
        total_tool_use_tokens=sum(parts[2:]),
        total_output_tokens=output,
        total_thought_tokens=finish.thought_tokens,
        total_cached_tokens=finish.cached_tokens,
        total_tokens=sum(parts) + output + finish.thought_tokens,
        input_tokens_by_modality=sent,
        tool_use_tokens_by_modality=fetched,
        output_tokens_by_modality=_by_modality(output, 0),
        input_tokens=sum(parts[:2]),
        tool_use_input_tokens=sum(parts[2:]),
        output_tokens=output,
        thoughts_tokens=finish.thought_tokens,
        input_tokens_details=_as_details(sent),
        tool_use_input_tokens_details=_as_details(fetched),
        estimated=finish.input_tokens is None or finish.output_tokens is None,
    )


def apportion(total: int, weights: Sequence[int]) -> list[int]:
    """Whole numbers in the proportions of `weights` that add up to `total`."""
    if not any(weights):
        weights = [1, *weights[1:]]
    marks = [round(total * weight / sum(weights)) for weight in accumulate(weights, initial=0)]
    return [end - start for start, end in pairwise(marks)]


def _by_modality(text: int, image: int) -> list[ModalityTokens]:
    return [ModalityTokens(name, tokens) for name, tokens in (("text", text), ("image", image)) if tokens]


def _as_details(counts: list[ModalityTokens]) -> list[ModalityDetail]:
    return [ModalityDetail(count.modality.upper(), count.tokens) for count in counts]
