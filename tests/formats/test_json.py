import json
import random

import pytest

import urlctx


def read(source, content_type="application/json"):
    return urlctx.extract(source.encode(), content_type=content_type).text


def test_numbers_and_repeated_keys_stay_as_written():
    huge = "9" * 5000
    source = f'{{\n  "id": {huge},\n  "id": 1.10,\n  "far": 1E999,\n  "zero": -0.0,\n  "gap": "a  b"\n}}'
    assert read(source) == f'{{"id":{huge},"id":1.10,"far":1E999,"zero":-0.0,"gap":"a  b"}}'


def test_each_record_has_a_line():
    assert read('{"rows": [{"a": "},{"}, {"a": 2}]}') == '{"rows":[{"a":"},{"},\n{"a":2}]}'


def test_escapes_become_characters():
    assert read(r'["caf\u00E9 \u6771\u4eac \uD83D\uDE00 \u003cb\u003e https:\/\/a.example\/"]') == (
        '["café 東京 😀 <b> https://a.example/"]'
    )


@pytest.mark.parametrize(
    "escaped",
    [
        r"\u0022 \u005C \" \\ \n \t",
        r"\\u00e9 C:\\users\\/",
        r"\u0000 \u001b[2J \u009b \u2028 \u202E",
        r"\ud800 \udc00 \ud83d\ud83d",
        r"\udb40\udc41",
    ],
)
def test_escapes_stay_where_the_character_would_mislead(escaped):
    assert read(f'["{escaped}"]') == f'["{escaped}"]'


def test_json_lines_keep_their_lines():
    assert read('{"a": "\\u00e9"}\n\n{"a": 1.0}\n', "application/jsonl") == '{"a": "é"}\n\n{"a": 1.0}\n'


@pytest.mark.parametrize(
    "source",
    [
        '{"a": [1, 2',
        "{'a': NaN, // note\n}",
        r'{"a": "\u12 \U0001 \x \\',
        "[" * 50_000 + "]" * 50_000,
        "no JSON\\",
    ],
    ids=range(5),
)
def test_what_cannot_be_parsed_is_returned_as_its_text(source):
    assert read(source) == source


def test_utf8_labelled_as_latin1_is_still_utf8():
    assert read('["東京"]', "application/json; charset=ISO-8859-1") == '["東京"]'


def random_value(rng, depth=0):
    def string():
        pieces = [
            "\\",
            '"',
            "/",
            "u",
            "00e9",
            "d83d",
            "},{",
            ",",
            ":",
            "é",
            "東",
            "😀",
            "\ud83d",
            "\ude00",
            "\0",
            "\n",
        ]
        return "".join(rng.choices([*pieces, "\ufeff", "\U000e0041"], k=rng.randrange(6)))

    kind = rng.randrange(4 if depth < 4 else 2)
    if kind < 2:
        return (string(), rng.random())[kind]
    members = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return members if kind == 2 else {string(): member for member in members}


def test_the_text_always_holds_the_same_values():
    rng = random.Random(0)
    for _ in range(2000):
        source = json.dumps([random_value(rng)], indent=rng.choice((None, 2)))
        if rng.random() < 0.5:
            source = source.replace("/", "\\/")
        assert json.loads(read(source).encode()) == json.loads(source)


def test_scraps_of_escapes_never_fail():
    rng = random.Random(0)
    for _ in range(3000):
        scraps = ["\\", "\\u", "\\U", "\\ud83d", "\\ude00", "d83d", "de00", "00e9", "/", "é"]
        assert read("x" + "".join(rng.choices(scraps, k=8))).encode().startswith(b"x")
