"""Looks into a running page."""

from importlib.resources import files
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, Error

from urlctx.document import Reason
from urlctx.errors import refusal

PREPARE = files(__package__).joinpath("prepare.js").read_text("utf-8")
_INSPECT = files(__package__).joinpath("inspect.js").read_text("utf-8")

# Small enough that decoding one message does not hold up the event loop.
_SLICE_BYTES = 2**19
_NEVER = 1e6


class Glance(NamedTuple):
    """`digest` stands for the visible text, and `next_timer` is in seconds."""

    digest: int
    spinner: bool
    parsed: bool
    next_timer: float


class Moved(Exception):
    """The document was replaced while it was being looked at."""


class Probe:
    """Reads the document in `frame`. Each method raises `Moved` if it navigates meanwhile."""

    def __init__(self, session: CDPSession, frame: str) -> None:
        self._session, self._frame = session, frame

    async def glance(self) -> Glance:
        """The little that tells whether the page is at rest."""
        seen = await self._evaluate(f"{_INSPECT}.glance()", await self._world())
        # Operators alone, since the page can redefine any function of its own world.
        timer = await self._evaluate(f"window.urlctxNextTimer < {_NEVER} ? +urlctxNextTimer : {_NEVER}")
        return Glance(**seen, next_timer=timer or 0.0)

    async def read(self, max_bytes: int) -> tuple[str, str]:
        """The page's address and its HTML as displayed."""
        world = await self._world()
        written = await self._evaluate(f"(globalThis.inspector = {_INSPECT}).write()", world)
        if written["bytes"] > max_bytes:
            raise refusal(Reason.TOO_LARGE, f"the rendered page is larger than {max_bytes:,} bytes")
        slices = [
            await self._evaluate(f"inspector.slice({start}, {start + _SLICE_BYTES})", world)
            for start in range(0, written["bytes"], _SLICE_BYTES)
        ]
        return written["url"], "".join(slices)

    async def _world(self) -> int:
        world = await self._send("Page.createIsolatedWorld", frameId=self._frame, worldName="urlctx")
        return int(world["executionContextId"])

    async def _evaluate(self, expression: str, world: int | None = None) -> Any:
        where = {} if world is None else {"contextId": world}
        answer = await self._send("Runtime.evaluate", expression=expression, returnByValue=True, **where)
        if "exceptionDetails" in answer:
            raise refusal(Reason.UNREADABLE, "the rendered page could not be read")
        return answer["result"].get("value")

    async def _send(self, method: str, **params: Any) -> dict[str, Any]:
        try:
            return await self._session.send(method, params)
        except Error as error:
            # A page that is gone for good says so by an event.
            raise Moved from error
