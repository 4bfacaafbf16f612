import base64
import random
import subprocess
import sys

import pytest

import urlctx
from urlctx.tokens import estimate_tokens, image_tokens

PROFILES = ("gemini", "o200k")
RNG = random.Random(7)


def random_words(first, last):
    words = ("".join(chr(RNG.randint(first, last)) for _ in range(5)) for _ in range(40))
    return " ".join(words)


USUAL = {
    "English": "Pat the bird dry, salt it well and leave it uncovered in the fridge overnight. Roast it in a "
    "hot oven until the skin is crisp and the juices run clear, then let it rest before carving.",
    "German": "Das Hähnchen trocken tupfen, kräftig salzen und über Nacht offen in den Kühlschrank stellen. "
    "Im heißen Ofen braten, bis die Haut knusprig ist, und vor dem Zerteilen ruhen lassen.",
    "Russian": "Обсушите курицу, хорошо посолите и оставьте на ночь в холодильнике. Запекайте в горячей "
    "духовке, пока кожа не станет хрустящей, и дайте ей отдохнуть перед подачей.",
    "Japanese": "鶏肉の水気を拭き取り、しっかり塩をふって一晩冷蔵庫に入れておきます。"
    "高温のオーブンで皮がパリッとするまで焼き、切り分ける前に少し休ませてください。",
    "Chinese": "先把鸡肉擦干，均匀地抹上盐，放在冰箱里过夜。第二天用高温烤箱烤到表皮酥脆，"
    "取出后休息十分钟再切开，这样做出来的味道最好。",
    "Markdown": "## Prices\n\n| Item | Price |\n| --- | --- |\n| Whole chicken | $12.50 |\n\nSee the "
    "[guide](https://docs.example/guide?page=2#oven-times) and **[recipes](https://kitchen.example/recipes/)**.",
    "code": "def total(rows: list[dict]) -> float:\n    prices = [float(row['price']) for row in rows]\n"
    "    if not prices:\n        return 0.0\n    return round(sum(prices) / len(prices), 2)\n",
    "numbers": ",".join(f"{RNG.uniform(0, 9999):.2f}" for _ in range(100)),
    "base64": base64.b64encode(RNG.randbytes(600)).decode(),
}
UNUSUAL = {
    "emoji": random_words(0x1F300, 0x1F64F),
    "one emoji": "😀" * 300,
    "Cherokee": random_words(0x13A0, 0x13F4),
    "Tifinagh": random_words(0x2D30, 0x2D65),
    "Ethiopic": random_words(0x1200, 0x1248),
    "Adlam": random_words(0x1E900, 0x1E943),
    "rare Han": random_words(0x20000, 0x2A6DF),
    "private use": random_words(0xE000, 0xF8FF),
    "spaces": " " * 3000,
    "line ends": "\n" * 3000,
    "one letter": "a" * 3000,
}
# What the real tokenizers make of each text, in the order of PROFILES.
EXACT = {
    "English": (41, 41),
    "German": (52, 49),
    "Russian": (49, 49),
    "Japanese": (43, 68),
    "Chinese": (44, 61),
    "Markdown": (62, 55),
    "code": (59, 52),
    "numbers": (786, 486),
    "base64": (550, 544),
    "emoji": (343, 437),
    "one emoji": (300, 300),
    "Cherokee": (291, 639),
    "Tifinagh": (447, 596),
    "Ethiopic": (263, 439),
    "Adlam": (839, 838),
    "rare Han": (839, 830),
    "private use": (617, 584),
    "spaces": (97, 24),
    "line ends": (97, 188),
    "one letter": (375, 375),
}


@pytest.mark.parametrize("profile", PROFILES)
def test_usual_text_is_counted_closely(profile):
    exact = {name: counts[PROFILES.index(profile)] for name, counts in EXACT.items()}
    errors = {name: estimate_tokens(text, profile) / exact[name] - 1 for name, text in USUAL.items()}
    # One CJK sentence in twenty is off by more than a quarter, so the tight bound is on the mean.
    assert all(-0.25 < error < 0.4 for error in errors.values()), errors
    assert sum(map(abs, errors.values())) / len(errors) < 0.1, errors


@pytest.mark.parametrize("name", UNUSUAL)
def test_nothing_is_grossly_undercounted(name):
    for profile, exact in zip(PROFILES, EXACT[name], strict=True):
        assert 0.7 * exact < estimate_tokens(UNUSUAL[name], profile) < max(2 * exact, 200)


def test_only_empty_text_is_free():
    assert urlctx.estimate_tokens("") == 0
    for code in range(0, sys.maxunicode, 97):
        assert 1 <= estimate_tokens(chr(code)) <= 8


@pytest.mark.parametrize("profile", PROFILES)
def test_parts_add_up_to_the_whole(profile):
    parts = [text + "\n\n" for text in random.Random(0).choices(list(USUAL.values()), k=2000)]
    whole = estimate_tokens("".join(parts), profile)
    assert abs(sum(estimate_tokens(part, profile) for part in parts) - whole) <= len(parts)


@pytest.mark.parametrize(
    ("size", "tokens"), [((1024, 1024), 765), ((2048, 4096), 1105), ((512, 512), 255), ((513, 1), 425)]
)
def test_images_follow_each_providers_rule(size, tokens):
    assert image_tokens(*size) == 1120
    assert image_tokens(*size, profile="o200k") == tokens


def test_an_unknown_profile_is_refused():
    with pytest.raises(urlctx.ConfigError, match="'gemini' or 'o200k'"):
        estimate_tokens("text", "cl100k")
    with pytest.raises(urlctx.ConfigError):
        image_tokens(1, 1, "cl100k")


def test_importing_does_not_load_numpy():
    code = "import sys, urlctx.tokens, urlctx.extractors.sniff; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
