"""From whatever was given as `model=` to a `Model`."""

import asyncio
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from urlctx.errors import ConfigError
from urlctx.models.base import Model
from urlctx.models.callables import CallableModel
from urlctx.models.extractive import Extractive

if TYPE_CHECKING:
    import pydantic_ai.models

    from urlctx.models.providers import ProviderModel

ModelSpec: TypeAlias = "str | Model | Callable[[str], Any] | pydantic_ai.models.Model"


class ModelRegistry:
    """Resolves models, and keeps each named provider's connections open until `aclose`."""

    def __init__(self) -> None:
        self._providers: dict[str, ProviderModel] = {}
        self._opening = asyncio.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    async def resolve(self, spec: ModelSpec) -> Model:
        """The model for a name, a callable, a pydantic-ai model or a `Model`. Raises `ConfigError`."""
        if isinstance(spec, str):
            return Extractive() if spec == Extractive.name else await self._provider(_qualified(spec))
        # Nobody can hold a pydantic-ai model without having imported it, so it is never imported for this.
        if (library := sys.modules.get("pydantic_ai.models")) and isinstance(spec, library.Model):
            from urlctx.models.providers import ProviderModel

            return ProviderModel(spec)
        if isinstance(spec, type):
            raise ConfigError(f"model takes an instance, not the class {spec.__name__}")
        if isinstance(spec, Model):
            return spec
        if callable(spec):
            return CallableModel(spec)
        raise ConfigError(f"model takes a name, a callable or a Model, not {type(spec).__name__}")

    async def aclose(self) -> None:
        """Close the connections of the models that were resolved by name."""
        self._follow_loop()
        while self._providers:
            await self._providers.popitem()[1].aclose()

    def _follow_loop(self) -> None:
        """Connections belong to one event loop, so a fork or a second `asyncio.run` starts afresh."""
        if (loop := asyncio.get_running_loop()) is not self._loop:
            self._loop, self._providers, self._opening = loop, {}, asyncio.Lock()

    async def _provider(self, name: str) -> Model:
        self._follow_loop()
        async with self._opening:
            if name not in self._providers:
                # Importing a provider's SDK takes about a second.
                provider = await asyncio.to_thread(_load, name)
                await provider.open()
                self._providers[name] = provider
            return self._providers[name]


def _qualified(name: str) -> str:
    bare = name.removeprefix("models/")
    if bare.startswith("gemini-"):
        return f"google:{bare}"
    provider, _, model = name.partition(":")
    if not (provider and model):
        raise ConfigError(
            f"unknown model {name!r}: use extractive, a gemini-* name, or provider:model "
            "such as openai:gpt-5 or ollama:llama3.2"
        )
    return name


def _load(name: str) -> "ProviderModel":
    try:
        from urlctx.models.providers import ProviderModel
    except ImportError as error:
        raise ConfigError(f"the model {name} needs an extra: pip install 'urlctx[models]'") from error
    return ProviderModel.named(name)
