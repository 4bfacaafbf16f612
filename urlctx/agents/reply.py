"""What a tool gives back."""

from collections.abc import Callable, Iterable
from typing import Any, Self

from urlctx.document import Failure, Image


class Reply(str):
    """The text for the model. It is a `str`, so any framework can pass it on as it is.

    `images` are those that the text says are attached. `cursor` is set when `read_urls` has more to give,
    and `is_error` when nothing could be read.
    """

    images: tuple[Image, ...]
    cursor: str | None
    is_error: bool

    def __new__(
        cls, text: str, *, images: Iterable[Image] = (), cursor: str | None = None, is_error: bool = False
    ) -> Self:
        reply = super().__new__(cls, text)
        reply.images, reply.cursor, reply.is_error = tuple(images), cursor, is_error
        return reply

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, schema_of: Callable[[type], Any]) -> Any:
        """Most frameworks describe a tool's result with pydantic, which knows no subclass of `str`."""
        return schema_of(str)


def retry_advice(failure: Failure) -> str:
    """Whether the model should try again."""
    return "a retry can help" if failure.retryable else "a retry will not help"
