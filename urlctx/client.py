"""The async client: an engine that also answers questions."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from urlctx.engine import Engine

if TYPE_CHECKING:
    from urlctx.interactions import Interactions, SearchSpec


class AsyncClient(Engine):
    """An `Engine`, with the same keywords, plus `interactions` as in Google's SDK.

    `search` serves the `google_search` tool: a SearXNG address, a backend or a callable.
    """

    def __init__(self, *, search: "SearchSpec | None" = None, **engine_options: Any) -> None:
        super().__init__(**engine_options)
        self._search = search

    @cached_property
    def interactions(self) -> "Interactions":
        """`create`, `get` and `delete`."""
        from urlctx.interactions import Interactions

        return Interactions(self, search=self._search)

    async def aclose(self) -> None:
        """Close the models' connections, then the engine."""
        try:
            if "interactions" in vars(self):
                await self.interactions.aclose()
        finally:
            await super().aclose()
