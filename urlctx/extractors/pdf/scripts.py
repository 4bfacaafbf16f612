"""What the layout must know about writing systems."""

import re
import unicodedata

from urlctx.extractors.pdf.model import Flags, Ints

_RIGHT_TO_LEFT = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_LETTER = rf"[^\W\d_{_RIGHT_TO_LEFT}]"
# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, Chinese and Japanese.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\ufe10-\ufe4f\uff00-\uff9f"
)

_RIGHT_LETTERS = re.compile(f"[{_RIGHT_TO_LEFT}]")
_LEFT_LETTERS = re.compile(_LETTER)
_NUMBER = r"[$€£₪#]?\d+(?:[.,:/٫٬-]\d+)*[%°]?"
_LEFT_RUN = re.compile(rf"(?:{_NUMBER} ?)?{_LETTER}(?:[^{_RIGHT_TO_LEFT}]*[^\W{_RIGHT_TO_LEFT}])?|{_NUMBER}")
_RIGHT_RUN = re.compile(rf"[{_RIGHT_TO_LEFT}](?:(?:(?!{_LETTER}).)*[{_RIGHT_TO_LEFT}])?")
_OPENS_BACKWARDS = re.compile(r"(?<!\S)[)\]}»]\w|\w[(\[{«](?!\w)")
_OPENS_FORWARDS = re.compile(r"(?<!\S)[(\[{«]\w|\w[)\]}»](?!\w)")
_MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")
# Ligatures, positional forms of Arabic, vertical punctuation, and radicals that fonts share with ideographs.
_PRESENTATION_FORMS = re.compile("[\u2f00-\u2fd5\ufb00-\ufdff\ufe10-\ufe19\ufe30-\ufe48\ufe70-\ufefc]")


def is_wide(codes: Ints) -> Flags:
    """Which characters are Chinese, Japanese or Korean."""
    forms = ((codes >= 0xFE10) & (codes < 0xFE50)) | ((codes >= 0xFF00) & (codes < 0xFFF0))
    return ((codes >= 0x2E80) & (codes < 0xD7B0)) | forms


def is_right_to_left(codes: Ints) -> Flags:
    """Which characters are of Hebrew, Arabic or their kin."""
    return ((codes >= 0x590) & (codes < 0x900)) | (
        (codes >= 0xFB1D) & (codes < 0xFEFD) & ((codes < 0xFE00) | (codes >= 0xFE70))
    )


def is_clustered(codes: Ints) -> Flags:
    """Which characters are of scripts that build a syllable from several glyphs, from Devanagari to Khmer."""
    return ((codes >= 0x900) & (codes < 0x10A0)) | ((codes >= 0x1780) & (codes < 0x1800))


def reads_right_to_left(text: str, default: bool) -> bool:
    """A line keeps the direction of its page unless it is (almost) wholly written the other way."""
    right = len(_RIGHT_LETTERS.findall(text))
    left = len(_LEFT_LETTERS.findall(text))
    return (right > 0 or left == 0) if default else right > 2 * left


def logical_order(seen: str, page_right_to_left: bool) -> str:
    """Turn characters listed from left to right into the order in which they are read."""
    if not _RIGHT_LETTERS.search(seen):
        return seen
    if not reads_right_to_left(seen, page_right_to_left):
        return _RIGHT_RUN.sub(lambda run: logical_order(run[0], True), seen)
    pieces: list[str] = []
    kept: list[bool] = []
    position = 0
    for run in _LEFT_RUN.finditer(seen):
        pieces += seen[position : run.start()][::-1], run[0]
        kept += False, True
        position = run.end()
    pieces.append(seen[position:][::-1])
    kept.append(False)
    # Files name a mirrored bracket either by its shape or by its meaning; its neighbours tell which.
    text = "".join(reversed(pieces))
    if len(_OPENS_BACKWARDS.findall(text)) > len(_OPENS_FORWARDS.findall(text)):
        pieces = [
            piece if keep else piece.translate(_MIRRORED) for piece, keep in zip(pieces, kept, strict=True)
        ]
    return "".join(reversed(pieces))


def plain_letters(text: str) -> str:
    """Replace the forms that exist only for typesetting with the letters they stand for."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _PRESENTATION_FORMS.sub(_plain_form, text))


def _plain_form(form: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", form[0]).strip()
