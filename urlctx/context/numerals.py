"""The values of the numbers in a text, however they are written."""

import re
import unicodedata
from decimal import Decimal

from urlctx.context.terms import LINK_TARGET

Readings = frozenset[Decimal]
"""The values that one numeral may stand for: "1.500" is one and a half, or fifteen hundred."""

_SCALES = {
    10**2: "百 백",
    10**3: "thousand k mil тыс 千 천 ألف हज़ार हजार พัน",
    10**4: "万 萬 만 หมื่น",
    10**5: "lakh लाख แสน",
    10**6: "million millon millón milh milion mio m mn млн миллион 百万 백만 مليون ล้าน",
    10**7: "crore करोड़ 千万 천만",
    10**8: "億 亿 억",
    10**9: "billion milliard mrd b bn млрд миллиард مليار",
    10**12: "trillion трлн 兆 조",
}
_SCALE_OF = {word: scale for scale, words in _SCALES.items() for word in words.split()}
_SCALE = "|".join(
    word + r"\b" * (word.isascii() and len(word) <= 3) for word in sorted(_SCALE_OF, key=len, reverse=True)
)
_NUMERAL = re.compile(
    rf"""(?P<digits>\d{{1,3}}(?:[ ']\d{{3}}(?!\d))+(?:[.,]\d+)? | \d+(?:[.,]\d+)*)
    (?:[ ]?(?P<scale>{_SCALE}))?""",
    re.VERBOSE,
)
_COMMA_GROUPED = re.compile(r"\d{1,3}(?:,\d\d)*(?:[, ']\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")
_POINT_GROUPED = re.compile(r"\d{1,3}(?:[. ']\d{3})+(?:,\d+)?|\d+(?:,\d+)?")
_FRACTION = re.compile(r"(?<![\d/])(?:(\d{1,4}) {1,2})?(\d)/([1-9])(?![\d/])")
_YEAR_SPAN = re.compile(r"\b(\d\d)(\d\d ?[-–/] ?)(\d\d)\b(?![-/]\d)")
_SET_APART = re.compile("[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+")
_DIGITS = re.compile(r"\d+")
_PLAIN_MARKS = str.maketrans("⁄٫٬’", "/.,'")

# A source may spell a small number or a month where an answer has digits.
_COUNTING = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "january february march april may june july august september october november december",
    "eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "une deux trois quatre cinq six sept huit neuf dix onze douze",
    "один два три четыре пять шесть семь восемь девять десять",
    "一 二 三 四 五 六 七 八 九 十",
)
_SPELLED = {word: value for words in _COUNTING for value, word in enumerate(words.split(), 1)} | {
    word: value * 10
    for value, word in enumerate(("thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"), 3)
}
SMALL = {word: _SPELLED[word] for word in (*_COUNTING[0].split()[1:12], *_COUNTING[-1].split()[1:])}
"""Spelled numbers that are seldom anything else, and their values."""
_WORD = re.compile(r"[一二三四五六七八九十]|[a-zа-я\u00e0-\u00ff]+")


def numerals(text: str) -> list[Readings]:
    """The numbers that `text` states in digits."""
    text = _FRACTION.sub(_as_decimal, _plain(text))
    return _read(_YEAR_SPAN.sub(r"\1\2\1\3", text))


def values(text: str) -> set[Decimal]:
    """Every number that a reader could take from `text`."""
    plain = _plain(text)
    found = {value for readings in numerals(text) + _read(plain) for value in readings}
    for numeral in _NUMERAL.finditer(plain):
        # Commas and spaces also separate the items of a list.
        for item in re.split("[, ]", numeral["digits"]):
            found.update(_readings(item))
    return found | {Decimal(_SPELLED[word]) for word in _WORD.findall(plain) if word in _SPELLED}


def clues(readings: Readings) -> list[str]:
    """Words of which one is found wherever the number is stated, the most telling first."""
    found = []
    for value in sorted(readings):
        whole = f"{value:f}".partition(".")[0]
        found += [whole, f"0{whole}", *(word for word, spelled in _SPELLED.items() if spelled == value)]
        if value >= 100:
            found += [whole[:length] for length in (4, 3, 2, 1) if length < len(whole)]
        if value < 1:
            found += ["1", "2", "3"]
    return found


def _plain(text: str) -> str:
    text = LINK_TARGET.sub("", text)
    if text.isascii():
        return text.lower()
    # Normalising alone would turn 6½ into 61⁄2, and 10⁶ into 106.
    text = unicodedata.normalize("NFKC", _SET_APART.sub(r" \g<0>", text).replace("，", "、"))
    return text.lower().translate(_PLAIN_MARKS)


def _as_decimal(fraction: re.Match[str]) -> str:
    whole, above, below = (int(part or 0) for part in fraction.groups())
    return f"{whole + above / below:.4f}" if above < below else fraction[0]


def _read(text: str) -> list[Readings]:
    found: list[Readings] = []
    scaled_end, scaled = -1, frozenset[Decimal]()
    for numeral in _NUMERAL.finditer(text):
        readings = _readings(numeral["digits"])
        if not readings:  # a date, a version or a list
            found += [frozenset({Decimal(part)}) for part in _DIGITS.findall(numeral["digits"])]
            continue
        scale = _SCALE_OF.get(numeral["scale"], 1)
        full = frozenset(value * scale for value in readings)
        if numeral.start() == scaled_end and max(full) < max(scaled):  # 1万5000
            full = frozenset(max(scaled) + value for value in full)
            found[-1] |= full
        found.append(readings | full)
        scaled_end, scaled = numeral.end() if scale > 1 else -1, full
    return found


def _readings(digits: str) -> Readings:
    if digits.isdecimal():
        return frozenset({Decimal(digits)})
    found = set()
    if _COMMA_GROUPED.fullmatch(digits):
        found.add(Decimal(re.sub("[, ']", "", digits)))
    if _POINT_GROUPED.fullmatch(digits):
        found.add(Decimal(re.sub("[. ']", "", digits).replace(",", ".")))
    return frozenset(found)
