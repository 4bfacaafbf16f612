"""Writes small PDFs, so that each test shows exactly what is on its pages. y counts down from the top."""

import hashlib
import re
import struct

from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher

from urlctx.extractors.dispatch import extract

HEIGHT = 792
ENGINES = {
    "pdfium": "urlctx.extractors.pdf:extract_pdf",
    "pdfminer": "urlctx.extractors.pdf:extract_pdf_with_pdfminer",
}
SENTENCE = "The quick brown fox jumps over the lazy dog and runs far away from the farm."


def simple_font(name, extra="/Encoding/WinAnsiEncoding"):
    return f"<</Type/Font/Subtype/Type1/BaseFont/{name}{extra}>>"


def cjk_font(name, encoding, ordering):
    """A font that is named but not embedded, as Asian publishers' often are."""
    descriptor = (
        f"<</Type/FontDescriptor/FontName/{name}/Flags 4/FontBBox[0 -120 1000 880]"
        "/Ascent 880/Descent -120/CapHeight 700/ItalicAngle 0/StemV 80>>"
    )
    return (
        f"<</Type/Font/Subtype/Type0/BaseFont/{name}/Encoding/{encoding}/DescendantFonts[<</Type/Font"
        f"/Subtype/CIDFontType0/BaseFont/{name}/DW 1000/FontDescriptor {descriptor}"
        f"/CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})/Supplement 2>>>>]>>"
    )


FONTS = {
    "plain": simple_font("Helvetica"),
    "bold": simple_font("Helvetica-Bold"),
    "italic": simple_font("Helvetica-Oblique"),
    "mono": simple_font("Courier"),
    "standard": simple_font("Times-Roman", ""),
    "ja": cjk_font("HeiseiMin-W3", "UniJIS-UCS2-H", "Japan1"),
    "ja-vertical": cjk_font("HeiseiMin-W3", "UniJIS-UCS2-V", "Japan1"),
    "ko": cjk_font("HYSMyeongJo-Medium", "UniKS-UCS2-H", "Korea1"),
    "zh": cjk_font("STSong-Light", "UniGB-UCS2-H", "GB1"),
    "unmapped": cjk_font("Nameless", "Identity-H", "Identity"),
}


def text(x, y, words, font="plain", size=10):
    if isinstance(words, str):
        words = words.encode("utf-16-be" if "Type0" in FONTS.get(font, "") else "cp1252")
    return f"BT /{font} {size} Tf {x} {HEIGHT - y} Td <{words.hex()}> Tj ET\n"


def lines(x, y, texts, font="plain", size=10):
    return "".join(text(x, y + 1.2 * size * at, words, font, size) for at, words in enumerate(texts))


def cells(columns, y, rows, step=16):
    return "".join(
        text(x, y + step * at, cell)
        for at, row in enumerate(rows)
        for x, cell in zip(columns, row, strict=True)
        if cell
    )


def rule(x0, y0, x1, y1):
    return f"{x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S\n"


def grid(xs, ys):
    return "".join([rule(x, ys[0], x, ys[-1]) for x in xs] + [rule(xs[0], y, xs[-1], y) for y in ys])


def scan():
    """A picture that fills the page, black at the top left and the bottom right."""
    return f"q 612 0 0 {HEIGHT} 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 00ffff00> EI Q\n"


class Pdf:
    """Objects 1 and 2 are the catalogue and the page tree."""

    def __init__(self):
        self.objects = [None, None]
        self.pages = []
        self.fonts = {name: self.add(font) for name, font in FONTS.items()}

    def add(self, source, stream=None):
        self.objects.append((source, stream))
        return f"{len(self.objects)} 0 R"

    def page(self, content, extra="", resources=""):
        fonts = "".join(f"/{name} {font}" for name, font in self.fonts.items() if f"/{name} " in content)
        self.pages.append(
            self.add(
                f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 {HEIGHT}]"
                f"/Resources<</Font<<{fonts}>>{resources}>>/Contents {self.add('', content)}{extra}>>"
            )
        )
        return self.pages[-1]

    def mapped_font(self, name, characters):
        """Adds a font whose codes from "A" on stand for `characters`, and gives a function that encodes."""
        pairs = "".join(
            f"<{65 + at:02x}> <{c.encode('utf-16-be').hex()}>\n" for at, c in enumerate(characters)
        )
        table = f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {len(characters)} beginbfchar\n"
        to_unicode = self.add("", f"{table}{pairs}endbfchar endcmap")
        widths = f"/FirstChar 32/LastChar 127/Widths[300{' 600' * 95}]"
        self.fonts[name] = self.add(simple_font("Mapped", f"{widths}/ToUnicode {to_unicode}"))
        return lambda glyphs: bytes(32 if c == " " else 65 + characters.index(c) for c in glyphs)

    def save(self, catalog="", info="", password=None):
        self.objects[0] = f"<</Type/Catalog/Pages 2 0 R{catalog}>>", None
        self.objects[1] = f"<</Type/Pages/Count {len(self.pages)}/Kids[{' '.join(self.pages)}]>>", None
        trailer = f"/Root 1 0 R/Info {self.add(f'<<{info}>>')}"
        key = None
        if password is not None:
            key, dictionary = _encryption(password)
            trailer += f"/Encrypt {self.add(dictionary)}/ID[(id)(id)]"
        body, table = bytearray(b"%PDF-1.7\n"), "0000000000 65535 f \n"
        for number, (source, stream) in enumerate(self.objects, 1):
            table += f"{len(body):010} 00000 n \n"
            written = source.encode()
            if stream is not None:
                data = stream.encode()
                if key:
                    data = _rc4(hashlib.md5(key + struct.pack("<I", number) + b"\0").digest()[:10], data)
                written = b"<<%s/Length %d>>stream\n%s\nendstream" % (written, len(data), data)
            body += b"%d 0 obj\n%s\nendobj\n" % (number, written)
        size = len(self.objects) + 1
        ending = f"xref\n0 {size}\n{table}trailer\n<</Size {size}{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
        return bytes(body) + ending.encode()


def _encryption(password):
    """The key and dictionary of revision 2 of the standard security handler (ISO 32000, 7.6.3)."""
    padding = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
    owner = b"o" * 32
    key = hashlib.md5((password + padding)[:32] + owner + struct.pack("<i", -44) + b"id").digest()[:5]
    return key, f"<</Filter/Standard/V 1/R 2/P -44/O<{owner.hex()}>/U<{_rc4(key, padding).hex()}>>>"


def _rc4(key, data):
    return Cipher(ARC4(key), None).encryptor().update(data)


def pdf(*contents, **options):
    file = Pdf()
    for content in contents:
        file.page(content)
    return file.save(**options)


def read(body, mode="main", engine="pdfium"):
    return extract(
        body, content_type="application/pdf", mode=mode, extractors={"application/pdf": ENGINES[engine]}
    )


def pages_of(body, **options):
    """The Markdown of each page, without its marker."""
    return [page.strip() for page in re.split(r"(?m)^<!-- page \d+ -->$", read(body, **options).text)[1:]]


def blocks_of(content, **options):
    """The Markdown blocks of a file of one page."""
    (page,) = pages_of(content if isinstance(content, bytes) else pdf(content), **options)
    return page.split("\n\n")


def table(*rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))
