"""CPU time of `extract` on each text type at 3 MB and 30 MB, and on images. Needs no corpus."""

import io
import json
import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PIL import Image

import urlctx
from benchmarks.report import Table, cpu_seconds

MEGABYTES = (3, 30)
RECORD = {"id": 12345678901234567890, "name": "Café 東京", "price": 12.5, "tags": ["salt", "thyme"]}
SENTENCE = "Salt the bird and leave it in the fridge overnight, à découvert. "
RTF_LINK = r'{\field{\*\fldinst{HYPERLINK "https://kitchen.example/"}}{\fldrslt{\ul a link}}}'
RTF_PARAGRAPH = (
    rf"\pard\sa200\f0\fs22 Salt the {{\b bird}} and leave it, \'e0 d\u233?couvert. {RTF_LINK}\par" + "\n"
)
RTF_START = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}"
FEED_ITEM = f"<item><title>Caf&#233;</title><description>&lt;p&gt;{SENTENCE}&lt;/p&gt;</description></item>\n"

# Name: the Content-Type, then the start of the body, the part that is repeated, and its end.
SAMPLES = {
    "Plain text": ("text/plain", "", SENTENCE + "\r\n", ""),
    "Plain text, undeclared windows-1252": ("text/plain", "", (SENTENCE + "\n").encode("cp1252"), ""),
    "CSV": ("text/csv", "id;name;price\r\n", '007;"Café; 東京";1,10\r\n', ""),
    "Markdown": ("text/markdown", "# Title\n\n", f"{SENTENCE}[More](/more)\n\n", ""),
    "CSS": ("text/css", "", "a:hover{color:#333;margin:0 auto}", ""),
    "JavaScript": ("text/javascript", "", "function add(a,b){return a+b};", ""),
    "JSON, indented": ("application/json", "[", json.dumps(RECORD, indent=2) + ",\n", "0]"),
    "JSON, all escapes": ("application/json", "[", json.dumps("東京の天気😀" * 9) + ",", "0]"),
    "JSON Lines": ("application/x-ndjson", "", json.dumps(RECORD) + "\n", ""),
    "XML": ("application/xml", "<shop>", '  <item id="007"><name>Caf&#233;</name></item>\n', "</shop>"),
    "XML, all references": ("application/xml", "<a>", "&#x6771;&#x4EAC;&#12398;", "</a>"),
    "RSS": ("application/rss+xml", "<rss><channel>", FEED_ITEM, "</channel></rss>"),
    "RTF": ("application/rtf", RTF_START, RTF_PARAGRAPH, "}"),
    "RTF, all escapes": ("application/rtf", RTF_START, r"\u26481?\u20140\'3f", "}"),
}


def run(corpus: Path) -> Iterator[Table]:
    urlctx.estimate_tokens("warm-up")
    rows = [[name, *(_seconds(name, size) for size in MEGABYTES)] for name in SAMPLES]
    yield Table("Text types, CPU seconds", ["Type", *(f"{size} MB" for size in MEGABYTES)], rows)
    yield _rtf_peer()
    yield _images()


def _body(name: str, megabytes: float) -> bytes:
    start, repeated, end = (part if isinstance(part, bytes) else part.encode() for part in SAMPLES[name][1:])
    return start + repeated * int(megabytes * 1e6 / len(repeated)) + end


def _timed(work: Callable[[], object]) -> str:
    return f"{cpu_seconds(work)[0]:.3f}"


def _seconds(name: str, megabytes: float) -> str:
    return _timed(partial(urlctx.extract, _body(name, megabytes), content_type=SAMPLES[name][0]))


def _rtf_peer() -> Table:
    title, columns = "RTF beside striprtf, CPU seconds", ["Input", "urlctx", "striprtf"]
    try:
        from striprtf.striprtf import rtf_to_text
    except ImportError:
        return Table(title, columns, [["skipped: striprtf is not installed", "", ""]])
    rows = [
        [f"{name}, 3 MB", _seconds(name, 3), _timed(partial(rtf_to_text, _body(name, 3).decode()))]
        for name in SAMPLES
        if name.startswith("RTF")
    ]
    return Table(title, columns, rows)


def _images() -> Table:
    grain = Image.frombytes("RGB", (400, 300), random.Random(0).randbytes(400 * 300 * 3))
    photograph = grain.resize((4000, 3000), Image.Resampling.BICUBIC)
    rows = []
    for name in ("JPEG", "PNG", "WEBP"):
        photograph.save(saved := io.BytesIO(), name)
        seconds, document = cpu_seconds(partial(urlctx.extract, saved.getvalue()))
        rows.append([name, f"{seconds:.3f}", saved.tell() // 1000, len(document.images[0].data) // 1000])
    return Table("A 12-megapixel image", ["Format", "CPU seconds", "kB in", "kB out"], rows)
