"""The style and size of text, worked out alike for both engines."""

import re

import numpy as np

from urlctx.extractors.pdf.model import BOLD, ITALIC, MONO, SCANNED, Floats

# Besides the usual words, these know the short names of TeX's fonts, such as CMBX10 and SFTT1000.
_BOLD = re.compile(
    r"bold|black|heavy|demi(?!light)|-medi(?:ital)?$|-bd|-w[6-9]$|^(?:cm|sf|ec)(?:ss)?(?:bx|b\d|sx)|^lin\w+t[bz]i?$"
)
_ITALIC = re.compile(r"ital|obli|slant|-\w*it$|^(?:cm|sf|ec)(?:bx)?(?:ti|sl)\d")
_MONO = re.compile(
    r"mono(?!type)|monl|courier|consol|menlo|monaco|typewriter|code(?:pro|-|$)|cursor|^(?:cm|sf|ec|tx|t1x)\w{0,2}tt"
)
_FLAG_ITALIC, _FLAG_FORCE_BOLD = 1 << 6, 1 << 18


def face_of(name: str, flags: int) -> int:
    """The style bits for a font. Its name says more than the flags of its descriptor."""
    name = name.rpartition("+")[2].lower()
    if name == "glyphlessfont":
        return SCANNED
    bold = flags & _FLAG_FORCE_BOLD or _BOLD.search(name)
    italic = flags & _FLAG_ITALIC or _ITALIC.search(name)
    return BOLD * bool(bold) | ITALIC * bool(italic) | MONO * bool(_MONO.search(name))


def angles_and_sizes(matrices: Floats, nominal_sizes: Floats) -> tuple[Floats, Floats]:
    """Direction (in quarter turns) and size of text as it appears on the page."""
    a, b, c, d = matrices.T * np.where(nominal_sizes < 0, -1, 1)
    # The height across the baseline, which slanting leaves unchanged.
    sizes = np.abs(nominal_sizes * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
    return np.arctan2(b, a) / (np.pi / 2), sizes
