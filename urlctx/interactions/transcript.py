"""An interaction under construction, which announces each change as an event."""

import secrets
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from urlctx.interactions import events, steps
from urlctx.interactions.events import Event


def new_id(prefix: str) -> str:
    """An id that cannot be guessed."""
    return f"{prefix}_{secrets.token_hex(12)}"


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Transcript:
    """The one place where steps are added, so that a stream and a plain reply cannot differ."""

    def __init__(self, model: str, emit: Callable[[Event], object]) -> None:
        self.interaction = steps.Interaction(
            new_id("int"), "interaction", model, "in_progress", _now(), _now()
        )
        self._emit = emit
        self._answering = False
        self._announce(events.opening(self.interaction))

    def add(self, step: steps.Step) -> None:
        """Add a whole step."""
        self._announce(events.whole_step(len(self.interaction.steps), step))
        self.interaction.steps.append(step)

    def write(self, text: str) -> None:
        """Pass on a piece of the answer."""
        index = len(self.interaction.steps)
        if not self._answering:
            self._answering = True
            self._emit(events.answer_start(index))
        self._emit(events.answer_text(index, text))

    def end_answer(self, answer: steps.TextContent) -> None:
        """Add the answer whose pieces were written."""
        self._announce(events.answer_end(len(self.interaction.steps), answer))
        self.interaction.steps.append(steps.ModelOutput([answer]))

    def close(self, status: steps.Status, usage: steps.Usage) -> steps.Interaction:
        """The finished interaction."""
        self.interaction.status, self.interaction.usage, self.interaction.updated = status, usage, _now()
        return self.interaction

    def _announce(self, changes: Iterable[Event]) -> None:
        for event in changes:
            self._emit(event)
