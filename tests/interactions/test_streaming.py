import asyncio

import pytest

from tests.interactions.pages import ROAST, URL_CONTEXT, WEATHER
from urlctx import ConfigError, ModelError
from urlctx.interactions import InteractionNotFound
from urlctx.models import FunctionCall
from urlctx.testing.model import ScriptedModel


async def test_events_come_in_geminis_order_and_add_up_to_the_interaction(interactions, pages):
    model = ScriptedModel([ROAST, FunctionCall("get_weather", {"city": "서울"})])
    stream = await interactions.create(
        model=model, input=pages.roast, tools=[URL_CONTEXT, WEATHER], stream=True
    )
    events = [event async for event in stream]

    def name(event):
        inner = getattr(event, "step", None) or getattr(event, "delta", None)
        return f"{event.event_type} {event.index} {inner.type}" if inner else event.event_type

    assert list(map(name, events)) == [
        *("interaction.created", "interaction.status_update"),
        *("step.start 0 url_context_call", "step.delta 0 url_context_call", "step.stop"),
        *("step.start 1 url_context_result", "step.delta 1 url_context_result", "step.stop"),
        *("step.start 2 model_output", *["step.delta 2 text"] * len(ROAST.split())),
        *("step.delta 2 text_annotation_delta", "step.stop"),
        *("step.start 3 function_call", "step.delta 3 arguments_delta", "step.stop"),
        "interaction.completed",
    ]
    deltas = [event.delta for event in events if event.event_type == "step.delta"]
    final = events[-1].interaction
    assert "".join(delta.text for delta in deltas if delta.type == "text") == final.output_text == ROAST
    assert (deltas[-2].annotations, deltas[-1].arguments) == (final.citations, '{"city":"서울"}')
    assert (events[0].interaction.status, final.status) == ("in_progress", "requires_action")
    assert await interactions.get(events[0].interaction.id) == final


class Stalling:
    """Says a word, then waits for ever."""

    def __init__(self):
        self.cancelled = False

    async def __call__(self, prompt):
        try:
            yield "Well"
            await asyncio.Event().wait()
        finally:
            self.cancelled = True


async def until_text(stream):
    """Reads each event in a task of its own, as a blocking bridge does."""
    created = event = await asyncio.ensure_future(anext(stream))
    while event.event_type != "step.delta":
        event = await asyncio.ensure_future(anext(stream))
    return created.interaction.id


async def test_text_arrives_before_the_model_ends_and_closing_the_stream_stops_the_model(interactions):
    model = Stalling()
    stream = await interactions.create(model=model, input="Hello", stream=True)
    id = await until_text(stream)
    await stream.aclose()
    assert model.cancelled
    with pytest.raises(InteractionNotFound):
        await interactions.get(id)


async def test_closing_the_service_ends_its_streams_with_an_error(interactions):
    model = Stalling()
    stream = await interactions.create(model=model, input="Hello", stream=True)
    await until_text(stream)
    await interactions.aclose()
    assert model.cancelled
    with pytest.raises(ConfigError, match="closed"):
        await anext(stream)


async def test_a_model_that_fails_midway_raises_from_the_stream(interactions):
    stream = await interactions.create(
        model=ScriptedModel(["Half", OSError("gone")]), input="Hi", stream=True
    )
    await until_text(stream)
    with pytest.raises(ModelError, match="gone"):
        await anext(stream)
