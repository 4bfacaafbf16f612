"""One turn from end to end: sources, one model call, citations, usage."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec

from urlctx.document import Result
from urlctx.interactions import conversation, steps, usage
from urlctx.interactions.annotations import annotate
from urlctx.interactions.answering import call_model
from urlctx.interactions.events import Event
from urlctx.interactions.request import Request
from urlctx.interactions.search import SearchBackend
from urlctx.interactions.sources import Sources
from urlctx.interactions.store import Record
from urlctx.interactions.transcript import Transcript
from urlctx.models import Attachment, Finish, Message, Model, ModelRequest

if TYPE_CHECKING:
    from urlctx.context import Context
    from urlctx.engine import Engine


class Turn:
    """A request that is ready to run. Making one does no I/O, and raises for every fault in the request."""

    def __init__(
        self, engine: "Engine", request: Request, previous: Record | None, search: SearchBackend | None
    ) -> None:
        self.request = request
        self._count = engine.count_tokens
        messages = conversation.extend(previous.messages if previous else (), request.input)
        self.sources = Sources(engine, request, messages, previous.found_urls if previous else (), search)
        functions, function_choice = request.functions()
        self.without_sources = ModelRequest(
            messages=messages,
            system=request.system_instruction,
            functions=functions,
            function_choice=function_choice,
            json_schema=request.json_schema(),
            settings=request.generation_config,
            stream=request.stream,
        )

    async def run(
        self,
        model: Model,
        max_tokens: int,
        emit: Callable[[Event], object],
        on_result: Callable[[Result], object] | None,
    ) -> Record:
        """Do the work, passing each event but the last to `emit`."""
        transcript = Transcript(model.name, emit)
        context = await self.sources.gather(transcript, max_tokens, on_result)
        asked = self.without_sources
        if context:
            messages = _with_sources(asked.messages, context, self.sources.omitted)
            asked = msgspec.structs.replace(asked, messages=messages, context=context)
            # Citing needs the pages' indexes. This builds them while the model is still writing.
            asyncio.get_running_loop().run_in_executor(None, context.cite, "")

        reply, finish = await call_model(model, asked, transcript.write)
        answer, cost = await asyncio.to_thread(self._assess, asked, reply, finish)
        if answer.text:
            transcript.end_answer(answer)
        for call in reply.calls:
            transcript.add(steps.FunctionCallStep(call.id, call.name, call.arguments))

        ending: steps.Status = "incomplete" if finish.truncated else "completed"
        interaction = transcript.close("requires_action" if reply.calls else ending, cost)
        interaction.previous_interaction_id = self.request.previous_interaction_id
        interaction.labels = self.request.labels
        return Record(
            msgspec.structs.replace(interaction, input=self.request.input),
            (*self.without_sources.messages, reply),
            self.sources.found_urls,
        )

    def _assess(
        self, asked: ModelRequest, reply: Message, finish: Finish
    ) -> tuple[steps.TextContent, steps.Usage]:
        citations = finish.citations
        if citations is None:
            citations = asked.context.cite(reply.text) if asked.context else []
        answer = steps.TextContent(reply.text, annotate(reply.text, citations))
        return answer, usage.measure(asked, reply, finish, self._count)


def _with_sources(
    messages: Sequence[Message], context: "Context", omitted: Sequence[str]
) -> tuple[Message, ...]:
    """The conversation with the sources put into its newest question, the only place where they appear."""
    index = max(index for index, message in enumerate(messages) if message.role == "user")
    text = context.prompt
    if omitted:
        text += f"\n\n({len(omitted)} of the oldest URLs in this conversation were not read again.)"
    images = tuple(Attachment(image.data, image.media_type) for image in context.images)
    question = Message("user", text, (*images, *messages[index].images))
    return (*messages[:index], question, *messages[index + 1 :])
