"""A model that says what a test tells it to."""

import re
from collections import deque
from collections.abc import AsyncIterator, Sequence

from urlctx.errors import ModelError
from urlctx.models import Chunk, ModelRequest

Reply = Chunk | Exception | Sequence[Chunk | Exception]


class ScriptedModel:
    """Gives its replies in order, one a call, and keeps each `ModelRequest` it got in `requests`.

    A reply is text (streamed word by word), a `FunctionCall`, a `Finish`, an exception to raise, or a list
    of those.
    """

    name = "scripted"

    def __init__(self, *replies: Reply) -> None:
        self.requests: list[ModelRequest] = []
        self._replies = deque(replies)

    async def generate(self, request: ModelRequest) -> AsyncIterator[Chunk]:
        """Play the next reply. Raises `ModelError` when none is left."""
        self.requests.append(request)
        if not self._replies:
            raise ModelError(f"the script has no reply for call {len(self.requests)}")
        reply = self._replies.popleft()
        for part in [reply] if isinstance(reply, Chunk | Exception) else reply:
            if isinstance(part, Exception):
                raise part
            if isinstance(part, str):
                for word in re.split(r"(?<= )", part):
                    yield word
            else:
                yield part
