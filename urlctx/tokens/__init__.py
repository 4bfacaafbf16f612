"""Offline token estimates for text and images."""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Literal, get_args

from urlctx.errors import ConfigError

Profile = Literal["gemini", "o200k"]

# Gemini 3 charges this for any image at its default media resolution.
_GEMINI_IMAGE_TOKENS = 1120


def estimate_tokens(text: str, profile: Profile = "gemini") -> int:
    """Estimate, offline, how many tokens Gemini's tokenizer makes of `text`, or OpenAI's with "o200k".

    The estimates for the parts of a text add up to that for the whole, give or take a token for each cut.
    """
    return _estimator(profile)(text)


def image_tokens(width: int, height: int, profile: Profile = "gemini") -> int:
    """What a provider charges for an image, by its published rule."""
    _check(profile)
    if profile == "gemini":
        return _GEMINI_IMAGE_TOKENS
    # OpenAI at high detail: shrink to fit 2048 pixels, then the short side to 768, and count 512-pixel tiles.
    scale = min(1.0, 2048 / max(width, height, 1), 768 / max(min(width, height), 1))
    return 85 + 170 * math.prod(math.ceil(max(1, round(side * scale)) / 512) for side in (width, height))


@cache
def _estimator(profile: Profile) -> Callable[[str], int]:
    _check(profile)
    from urlctx.tokens import ngrams  # It brings in numpy, which a read from the cache never needs.

    return partial(ngrams.estimate, weights=ngrams.load_weights(profile))


def _check(profile: str) -> None:
    if profile not in get_args(Profile):
        raise ConfigError(f"profile must be 'gemini' or 'o200k', not {profile!r}")
