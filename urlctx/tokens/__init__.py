"""Offline token estimates."""


def estimate_tokens(text: str) -> int:
    """Estimate how many tokens Gemini's tokenizer makes of `text`, offline."""
    return (len(text.encode(errors="replace")) + 3) // 4


def image_tokens(width: int, height: int) -> int:
    """What a provider charges for an image, by its published rule."""
    return 1120
