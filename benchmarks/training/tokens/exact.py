"""The real tokenizers, loaded from vocabulary files in the corpus folder."""

from base64 import b64decode
from collections.abc import Callable
from pathlib import Path
from unittest import mock

Counter = Callable[[str], int]


def exact_counters(corpus: Path) -> dict[str, Counter]:
    """A counter for each profile. Raises `ImportError` or `FileNotFoundError` when one cannot be had."""
    folder = corpus / "tokenizers"
    return {"gemini": _gemma3(folder / "gemma3.json"), "o200k": _o200k(folder / "o200k_base.tiktoken")}


def _gemma3(path: Path) -> Counter:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(path.read_text(encoding="utf-8")).compile()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False).ids)


def _o200k(path: Path) -> Counter:
    from tiktoken import Encoding
    from tiktoken_ext import openai_public

    ranks = {b64decode(token): int(rank) for token, rank in map(bytes.split, path.read_bytes().splitlines())}
    # tiktoken's own definition, with the local file in place of its download.
    with mock.patch.object(openai_public, "load_tiktoken_bpe", return_value=ranks):
        encoding = Encoding(**openai_public.o200k_base())
    return lambda text: len(encoding.encode_ordinary(text))
