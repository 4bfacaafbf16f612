import pytest

import urlctx

TYPES = [
    *("text/plain", "text/csv", "text/tab-separated-values", "text/css", "text/javascript", "text/calendar"),
    *("text/markdown", "application/javascript", "application/yaml", "application/openapi+yaml"),
    *("application/json", "application/ld+json", "application/x-ndjson", "text/xml", "application/atom+xml"),
]
SAMPLES = {
    "shift_jis": ("cp932", "部長の髙橋さんは①東京の会社で働いています。今日は天気がとても良いですね。"),
    "euc-kr": ("cp949", "똠방각하는 오늘 서울에서 열린 회의에 참석했습니다. 날씨가 아주 좋습니다."),
    "gb2312": ("gbk", "朱镕基今天在北京参加了会议，并且发表了重要讲话。天气非常好。"),
    "iso-8859-1": ("cp1252", "Le café coûte 3 € — “très bon”, dit-elle à côté de l’hôtel."),
    "windows-1251": ("cp1251", "Сегодня в Москве хорошая погода, и мы идём гулять в парк."),
    "utf-16": ("utf-16", "Grüße, 東京 😀"),
    "utf-8": ("utf-8-sig", "Grüße, 東京 😀"),
}


@pytest.mark.parametrize("declared", [True, False])
@pytest.mark.parametrize("label", SAMPLES)
@pytest.mark.parametrize("media_type", ["text/plain", "text/markdown", "application/json", "text/xml"])
def test_encodings_are_read_as_a_browser_reads_them(media_type, label, declared):
    codec, text = SAMPLES[label]
    content_type = f"{media_type}; charset={label}" if declared else media_type
    assert urlctx.extract(text.encode(codec), content_type=content_type).text == text


@pytest.mark.parametrize("media_type", TYPES)
def test_a_meta_charset_is_only_data(media_type):
    text = "Use <meta charset=shift_jis> for café"
    assert urlctx.extract(text.encode(), content_type=media_type).text == text


@pytest.mark.parametrize("media_type", TYPES)
def test_raw_mode_gives_the_decoded_source(media_type):
    text = 'x = { "a": "\\u00e9 &#233; é" }\r\n'
    document = urlctx.extract(text.encode("utf-16"), content_type=media_type, mode="raw")
    assert (document.text, document.media_type) == (text, media_type)


@pytest.mark.parametrize("media_type", [*TYPES, "application/rtf", None])
@pytest.mark.parametrize("body", [b"", b" \r\n", b"\xef\xbb\xbf"])
def test_a_blank_body_is_empty(body, media_type):
    with pytest.raises(urlctx.ReadError) as refused:
        urlctx.extract(body, content_type=media_type)
    assert refused.value.failure.reason == "empty"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_table_keeps_every_value_as_written(separator, line_end):
    rows = [
        ["Prices, spring"],
        [],
        ["code", "price", "note", ""],
        ["007", "1.10", '"says ""hi""\nand | goes"', ""],
        ["", "", "", ""],
        ["12345678901234567890", "1e3", "NA", "=A1", "extra"],
    ]
    text = "".join(separator.join(row) + "\n" for row in rows)
    assert (
        urlctx.extract(text.replace("\n", line_end).encode("utf-8-sig"), content_type="text/csv").text == text
    )


def test_source_code_keeps_its_markup_and_white_space():
    text = "<!DOCTYPE html>\n<p>\n\t  a &amp; b  \n</p>\n"
    assert urlctx.extract(text.encode(), "https://docs.example/index.html", "text/plain").text == text


@pytest.mark.parametrize(
    ("body", "charset"), [(b"a\xed\xa0\x80b", "utf-8"), (b"a\0" * 99 + b"\0\xd8b\0", "utf-16le")]
)
def test_a_lone_surrogate_is_replaced(body, charset):
    text = urlctx.extract(body, content_type=f"text/plain; charset={charset}").text
    assert text.encode().endswith("\ufffdb".encode())


@pytest.mark.parametrize("content_type", [None, "application/json", "text/plain", "text/csv"])
@pytest.mark.parametrize("padding", [0, 4093, 2_000_000])
def test_undeclared_utf8_is_known_wherever_its_one_accent_comes(content_type, padding):
    text = f'["{"x" * padding}é"]'
    assert urlctx.extract(text.encode(), "https://docs.example.ru/a", content_type).text == text
