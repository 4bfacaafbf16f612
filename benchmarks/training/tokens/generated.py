"""Seeded text of the kinds that prose lacks and that cost far more, or less, than prose does."""

import base64
import random
import string
import sys
import uuid
from collections.abc import Iterator
from urllib.parse import quote

_EMOJI = [
    *range(0x1F300, 0x1F650),
    *range(0x1F680, 0x1F6C6),
    *range(0x1F90C, 0x1FA00),
    *range(0x2600, 0x27C0),
]
_RUN_CHARACTERS = string.printable + "\0\xa0\u3000\u200b\ufffd─━═█░·•…—。あ"
_LAST_DENSE_PLANE_END = 0x32400


def generated_texts(seed: int) -> Iterator[tuple[str, str]]:
    """Pairs of a kind and a text."""
    rng = random.Random(seed)
    for text in _every_block(rng):
        yield "Unicode blocks", text
    for character in _RUN_CHARACTERS:
        for _ in range(6):
            yield "runs", character * rng.randrange(20, 400)
    for code in (*_EMOJI, *range(0xA1, 0x500), *range(0x2010, 0x2600), *range(0x3001, 0x3100)):
        yield "runs", chr(code) * rng.randrange(5, 40)
    for _ in range(300):
        yield "encoded data", _encoded(rng)
        yield "numbers", _numbers(rng)
        yield "emoji", "".join(_emoji(rng) + rng.choice(("", "", " ")) for _ in range(60))
        yield "white space", _white_space(rng)


def _every_block(rng: random.Random) -> Iterator[str]:
    """Random words from each 64 code points, so that a script with no real text is counted high, not low."""
    dense = (range(start, start + 64) for start in range(0x80, _LAST_DENSE_PLANE_END, 64))
    sparse = (range(start, start + 4096) for start in range(0x33000, sys.maxunicode, 4096))
    for block in (*dense, *sparse):
        if 0xD800 <= block.start < 0xE000:
            continue
        for _ in range(6 if block.start < 0x3400 or 0xA000 <= block.start < 0xAC00 else 1):
            words = ("".join(map(chr, rng.choices(block, k=rng.randrange(1, 12)))) for _ in range(8))
            yield rng.choice((" ", " ", "")).join(words)


def _encoded(rng: random.Random) -> str:
    data = rng.randbytes(rng.randrange(100, 600))
    return rng.choice(
        (
            base64.b64encode(data).decode(),
            base64.encodebytes(data).decode(),
            base64.urlsafe_b64encode(data).decode(),
            base64.b32encode(data).decode(),
            base64.b85encode(data).decode(),
            data.hex(),
            data.hex(" ").upper(),
            quote(data),
            "\n".join(str(uuid.UUID(bytes=rng.randbytes(16))) for _ in range(20)),
            "".join(rng.choices(string.ascii_lowercase + " " * rng.randrange(5), k=len(data))),
            "".join(rng.choices(rng.choice(("ACGT", "acgt", "01")), k=len(data))),
        )
    )


def _numbers(rng: random.Random) -> str:
    spelling = rng.choice(
        ("{:.0f}", "{:.2f}", "{:,.2f}", "{:.6f}", "{:e}", "${:,.0f}", "{:.1f}%", "{:10.3f}")
    )
    separator = rng.choice((" ", ",", ", ", ";", "\t", "\n", " | ", ""))
    size = 10 ** rng.randrange(1, 10)
    lowest = rng.choice((0, 0, -size))
    return separator.join(spelling.format(rng.uniform(lowest, size)) for _ in range(80))


def _emoji(rng: random.Random) -> str:
    flag = "".join(chr(0x1F1E6 + rng.randrange(26)) for _ in range(2))
    face, other = chr(rng.randrange(0x1F600, 0x1F650)), chr(rng.choice(_EMOJI))
    worker = f"{rng.choice('👩👨')}{chr(rng.randrange(0x1F3FB, 0x1F400))}\u200d{rng.choice('💻🔬🚀')}"
    return rng.choice((face, face, other, other, other + "\ufe0f", flag, worker))


def _white_space(rng: random.Random) -> str:
    blanks = rng.sample((" ", "\t", "\n", "\r\n", " \n"), k=rng.randrange(1, 4))
    longest = rng.choice((2, 6, 40))
    return "".join(
        rng.choice(blanks) * rng.randrange(1, longest) + rng.choice(("", "", "x")) for _ in range(40)
    )
