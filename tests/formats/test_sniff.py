import gzip
import io
import random
import tarfile
import zipfile

import pytest
from PIL import Image

import urlctx
from urlctx.extractors.sniff import SNIFF_BYTES, sniff_media_type

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PAGE = b"<!DOCTYPE html><html><head><title>Sign in</title></head><body><p>Hello</p></body></html>"
PDF = b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj\n<< /Type /Catalog >>\nendobj\n"
NOISE = random.Random(0).randbytes(10_000)
UNHELPFUL_TYPES = [None, "", "application/octet-stream", "binary/octet-stream", "text/html", "nonsense"]


def picture(format):
    Image.new("RGB", (8, 8), "red").save(buffer := io.BytesIO(), format)
    return buffer.getvalue()


def zip_holding(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("file", content)
    return buffer.getvalue()


def tar_holding(content):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        entry = tarfile.TarInfo("file")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


BODIES = [
    (PDF, "application/pdf"),
    (b"\r\n" + PDF, "application/pdf"),
    (b"<br /><b>Warning</b>: headers already sent<br />\n" + PDF, "application/pdf"),
    *((picture(name), f"image/{name}") for name in ("png", "jpeg", "webp", "bmp", "gif", "tiff")),
    (b'{"a": [1, 2.5e3, null, "<p>x</p>"]}', "application/json"),
    (b'\xef\xbb\xbf [\n  {"a": true}]', "application/json"),
    ('{"a": "é"}'.encode("utf-16"), "application/json"),
    (b'<?xml version="1.0"?><catalogue><title>x</title></catalogue>', "application/xml"),
    (b'<rss version="2.0"><channel><title>x</title></channel></rss>', "application/xml"),
    (rb"{\rtf1\ansi Hello}", "application/rtf"),
    (PAGE, "text/html"),
    (PAGE.decode().encode("utf-16"), "text/html"),
    (b'<?xml version="1.0"?>\n<!-- made by hand -->\n' + PAGE, "text/html"),
    (b"<p>One\0 paragraph\0</p>", "text/html"),
    (b"Just a sentence.\nAnd 1 < 2, says <team@kitchen.example>.", "text/plain"),
    (b"[1] A reference, not an array.", "text/plain"),
    (b"Every file starts with %PDF-1.7\nand goes on.", "text/plain"),
    (b"%PDF-1.7 is how every file starts.", "text/plain"),
    (b"BMW sales rose by a tenth in the spring.", "text/plain"),
    (b"ID3 tags, GIF89a and MZ headers are old.", "text/plain"),
    (b"GIF89a came after GIF87a.", "text/plain"),
    (b"\x1b[31mFAIL\x1b[0m\x07\n\x1a", "text/plain"),
    ("東京の天気".encode("cp932"), "text/plain"),
    (NOISE, "application/octet-stream"),
    (b"\xff\xfe" + NOISE, "application/octet-stream"),
    (bytes(100), "application/octet-stream"),
    (gzip.compress(PAGE, mtime=0), "application/gzip"),
    (zip_holding(PDF), "application/zip"),
    (tar_holding(PDF), "application/x-tar"),
    (b"\0\0\0\x18ftypmp42" + b"x" * 5000, "video/mp4"),
    (b"ID3\x04\0" + b"x" * 5000, "audio/mpeg"),
]


@pytest.mark.parametrize("declared", UNHELPFUL_TYPES)
@pytest.mark.parametrize(("body", "expected"), BODIES, ids=range(len(BODIES)))
def test_the_bytes_decide_when_the_type_says_nothing(body, expected, declared):
    assert sniff_media_type(body, declared) == expected


@pytest.mark.parametrize(
    ("body", "declared", "expected"),
    [
        (PAGE, "application/pdf", "text/html"),
        (b"<h1>Not found</h1>", "image/png", "text/html"),
        (PAGE, "application/json", "text/html"),
        (PAGE, "text/csv", "text/html"),
        (PAGE, DOCX, "text/html"),
        (PAGE, "text/plain", "text/plain"),
        (PAGE, "application/xhtml+xml", "application/xhtml+xml"),
        (b'<p align="center">Logo</p>\n\n# Name', "text/markdown", "text/markdown"),
        (b"Fish &amp; chips", "text/html", "text/html"),
        (b"Notice: undefined index\n" + PAGE, "text/html", "text/html"),
        (b" " * SNIFF_BYTES + PAGE, "text/html", "text/html"),
        (b"<pre>%PDF-1.4\n1 0 obj</pre>", "text/html", "text/html"),
        (b"A tiny file:\n%PDF-1.4\n1 0 obj", "text/plain", "text/plain"),
        (b"stray output\n%PDF-1.4\n1 0 obj", "application/pdf", "application/pdf"),
        (picture("png"), "image/jpeg", "image/png"),
        (picture("tiff"), "image/jpeg", "image/tiff"),
        (PDF, "text/plain", "application/pdf"),
        (NOISE, "application/pdf", "application/pdf"),
        (NOISE, "application/json", "application/octet-stream"),
        (NOISE, "application/x-sh", "application/octet-stream"),
        (NOISE, "video/x-matroska", "video/x-matroska"),
        (zip_holding(b"x"), DOCX, DOCX),
        (zip_holding(b"x"), "application/pdf", "application/zip"),
        (b"own format", "application/x-recipe", "application/x-recipe"),
        (b"a;b\n1;2\n", "application/vnd.ms-excel", "text/plain"),
        (b"a,b\n", ' Text/CSV ; charset="utf-8"', "text/csv"),
        (b"{}", "application/json, application/json", "application/json"),
        ("a,b\n".encode("utf-16-le"), "text/csv; charset=utf-16le", "text/csv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "body",
)
def test_a_declared_type_stands_unless_the_bytes_rule_it_out(body, declared, expected):
    assert sniff_media_type(body, declared) == expected


@pytest.mark.parametrize(
    ("body", "declared", "path", "expected"),
    [
        (b"# Name", "text/plain", "README.MD?raw=1#top", "text/markdown"),
        (b'<p align="center">Logo</p>', None, "README.md", "text/markdown"),
        (PAGE, "text/html", "README.md", "text/html"),
        (PAGE, "text/plain", "index.html", "text/plain"),
        (b"a,b\n1,2", "application/octet-stream", "prices.csv", "text/csv"),
        (zip_holding(b"x"), "application/octet-stream", "menu.docx", DOCX),
        (NOISE, None, "notes.txt", "application/octet-stream"),
    ],
    ids=lambda value: value if isinstance(value, str) else "body",
)
def test_the_file_name_only_refines(body, declared, path, expected):
    assert sniff_media_type(body, declared, f"https://docs.example/{path}") == expected


def test_json_is_recognised_wherever_the_head_ends():
    record = r'{"name": "caf\u00e9 \"東\"", "open": false, "rating": -4.5e0, "note": null},'.encode()
    for shift in range(len(record)):
        assert sniff_media_type(b"[" + b" " * shift + record * 100, "text/html") == "application/json"


def test_the_head_gets_the_same_verdict_as_the_whole_body():
    rng = random.Random(1)
    for _ in range(500):
        body = b"".join(rng.choice(BODIES)[0] * rng.choice((1, 200)) for _ in range(3))
        declared = rng.choice([*UNHELPFUL_TYPES, "text/plain", "application/pdf", DOCX])
        assert sniff_media_type(body[:SNIFF_BYTES], declared) == sniff_media_type(body, declared)


@pytest.mark.parametrize("mode", ["main", "raw"])
@pytest.mark.parametrize("body", [NOISE, b"#!/bin/sh\n" * 500 + NOISE], ids=["at once", "after the head"])
def test_binary_is_never_decoded_as_text(body, mode):
    with pytest.raises(urlctx.ReadError) as refused:
        urlctx.extract(body, content_type="text/plain", mode=mode)
    assert refused.value.failure.reason == "unsupported_type"


def test_a_custom_extractor_gets_its_binary_type():
    extractors = {DOCX: lambda payload: f"{len(payload.body)} bytes"}
    body = zip_holding(b"x")
    assert urlctx.extract(body, content_type=DOCX, extractors=extractors).text == f"{len(body)} bytes"
