"""The events of a streamed interaction."""

from collections.abc import Iterator

import msgspec

from urlctx.interactions import steps
from urlctx.interactions.steps import Interaction, Typed, Wire


class Delta(Wire):
    """A piece of a step. `type` says which one of the other fields is set."""

    type: str
    text: str | None = None
    annotations: list[steps.UrlCitation] | None = None
    arguments: steps.UrlArguments | steps.SearchArguments | str | None = None
    result: list[steps.UrlResult] | list[steps.SearchResult] | None = None


class _Event(Wire, tag_field="event_type"):
    @property
    def event_type(self) -> str:
        """The event's name on the wire."""
        return str(self.__struct_config__.tag)


class InteractionCreated(_Event, tag="interaction.created"):
    """The first event. It gives the id."""

    interaction: Interaction


class StatusUpdate(_Event, tag="interaction.status_update"):
    """The work has begun."""

    interaction_id: str
    status: steps.Status


class StepStart(_Event, tag="step.start"):
    """A step begins. Its content follows in deltas."""

    index: int
    step: Typed


class StepDelta(_Event, tag="step.delta"):
    """More of the step at `index`."""

    index: int
    delta: Delta


class StepStop(_Event, tag="step.stop"):
    """The step at `index` is whole."""

    index: int


class InteractionCompleted(_Event, tag="interaction.completed"):
    """The last event. It holds the whole interaction."""

    interaction: Interaction


Event = InteractionCreated | StatusUpdate | StepStart | StepDelta | StepStop | InteractionCompleted


def opening(interaction: Interaction) -> Iterator[Event]:
    """The events before the first step."""
    yield InteractionCreated(msgspec.structs.replace(interaction, status="in_progress", steps=[], usage=None))
    yield StatusUpdate(interaction.id, "in_progress")


def answer_start(index: int) -> Event:
    """The event before an answer's first piece of text."""
    return StepStart(index, steps.ModelOutput([]))


def answer_text(index: int, text: str) -> Event:
    """The event for a piece of an answer."""
    return StepDelta(index, Delta("text", text=text))


def answer_end(index: int, answer: steps.TextContent) -> Iterator[Event]:
    """The events after an answer's last piece of text."""
    if answer.annotations:
        yield StepDelta(index, Delta("text_annotation_delta", annotations=answer.annotations))
    yield StepStop(index)


def whole_step(index: int, step: steps.Step) -> Iterator[Event]:
    """The events for a step that is already complete."""
    match step:
        case steps.ModelOutput(content=[answer]):
            yield answer_start(index)
            yield answer_text(index, answer.text)
            yield from answer_end(index, answer)
            return
        case steps.FunctionCallStep():
            yield StepStart(index, msgspec.structs.replace(step, arguments={}))
            delta = Delta("arguments_delta", arguments=msgspec.json.encode(step.arguments).decode())
        case steps.UrlContextCall() | steps.GoogleSearchCall():
            yield StepStart(index, step)
            delta = Delta(step.type, arguments=step.arguments)
        case steps.UrlContextResult() | steps.GoogleSearchResult():
            yield StepStart(index, msgspec.structs.replace(step, result=[]))
            delta = Delta(step.type, result=step.result)
    yield StepDelta(index, delta)
    yield StepStop(index)


def replay(interaction: Interaction) -> Iterator[Event]:
    """A finished interaction as the stream that would have delivered it."""
    yield from opening(interaction)
    for index, step in enumerate(interaction.steps):
        yield from whole_step(index, step)
    yield InteractionCompleted(interaction)
