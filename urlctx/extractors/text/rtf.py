"""RTF as text, in one pass, with its links, footnotes, text boxes and table rows.

Section names are those of Microsoft's RTF Specification 1.9.1.
"""

import codecs
import re
from copy import copy

import msgspec

from urlctx.document import Metadata, Reason
from urlctx.errors import refusal
from urlctx.extractors.base import Extraction, Payload
from urlctx.extractors.text import rtf_tables as tables
from urlctx.extractors.text.plain import extract_plain
from urlctx.extractors.text.rtf_columns import Columns

MAX_DEPTH = 1000

_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
# Repeated groups are atomic, since Python before 3.11.5 mismatches a possessive repeat of any other group.
# Most of a file is formatting, so a stretch of such words is one token, with no group of its own.
_FORMATTING = rb"(?>\\(?!(?:%b)(?![a-zA-Z]))[a-zA-Z]++-?\d*+ ?[\r\n]*+)++" % b"|".join(sorted(tables.WORDS))
_TOKEN = re.compile(
    rb"(?P<run>(?>[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|%b"
    rb"|\\(?P<word>[a-zA-Z]++)(?P<number>-?\d{1,10})? ?[\r\n]*"
    rb"|\\?(?P<symbol>.)" % _FORMATTING,
    re.DOTALL,
)
# Unicode characters in their usual spelling, each with a question mark for readers that know no Unicode.
_UNICODE_RUN = re.compile(rb"(?>\\u-?\d{1,5} ?(?:\?|\\'3f))++")
_UNICODE_UNIT = re.compile(rb"u(-?\d+)")
_ESCAPE = re.compile(rb"\\(?:'..|.)")
_BYTE_FOR_ESCAPE = {
    **{f"\\'{high}{low}".encode(): bytes.fromhex(high + low) for high in tables.HEX for low in tables.HEX},
    b"\\\\": b"\\",
    b"\\{": b"{",
    b"\\}": b"}",
}
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+"?((?:https?://|mailto:)[^"\s]+)', re.IGNORECASE)
_SYMBOL = re.compile(r'SYMBOL +(\d{2,3}) +\\f +"(Symbol|Wingdings)"')


class _Group(msgspec.Struct):
    """What holds between a pair of braces. An inner group starts as a copy of the outer one."""

    sink: list[str] | None  # Where text goes; None where it is not for reading.
    starred_sink: list[str] | None = None  # The sink that `\*` turned off.
    closing: str = ""
    font: int | None = None
    fallback_length: int = 1
    in_table: bool = False
    in_nested_row: bool = False
    hidden: bool = False
    deleted: bool = False
    struck: bool = False
    raised: bool = False


def extract_rtf(payload: Payload) -> Extraction:
    """The text that a word processor shows. Page headers and footers are kept only in full mode."""
    start = _START.match(payload.body)
    if payload.mode == "raw" or not start:
        return extract_plain(payload)
    reader = _Reader(links=payload.links, page_furniture=payload.mode == "full")
    reader.read(payload.body, start.end())
    reader.columns.end_table()
    author = _joined(reader.properties[b"author"]) or None
    title = _joined(reader.properties[b"title"])
    return Extraction(text=_joined(reader.body), title=title, metadata=Metadata(author=author))


def _joined(pieces: list[str]) -> str:
    # `\u` gives UTF-16 code units, so the halves of a pair arrive apart.
    text = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace(" | \n", " |\n").strip()


class _Reader:
    def __init__(self, *, links: bool, page_furniture: bool) -> None:
        self.body: list[str] = []
        self.properties: dict[bytes, list[str]] = {b"title": [], b"author": []}
        self._links = links
        self._unread = tables.UNREAD if page_furniture else tables.UNREAD | tables.PAGE_FURNITURE
        self._group = _Group(sink=self.body)
        self._outer: list[_Group] = []
        self._font_table: list[str] = []
        self._instruction: list[str] = []
        self._font_codecs: dict[int | None, str] = {}
        self._default_codec = "cp1252"
        self._default_font: int | None = None
        self._fallback_left = 0
        self.columns = Columns(self.body)
        self._marks = (False, False)  # Whether the body's last text was struck, and whether raised.

    def read(self, source: bytes, position: int) -> None:
        while token := _TOKEN.match(source, position):
            position = token.end()
            run, word, number, symbol = token.groups()
            if run:
                self._read_run(run)
                continue
            self._fallback_left = 0
            if word == b"u" and number:
                position = self._read_unicode(token)
            elif word == b"bin":
                position += max(0, int(number or 0))
            elif word:
                self._read_word(word, int(number) if number else None)
            elif symbol == b"{":
                self._open_group()
            elif symbol == b"}":
                self._close_group()
                if not self._outer:
                    self._set_marks(False, False)
                    return
            elif symbol:
                self._read_word(symbol, None)
        # Careless writers leave a group open, but even they end the file with a brace.
        if not source.rstrip(b"\0\t\r\n ").endswith(b"}"):
            raise refusal(Reason.UNREADABLE, "the RTF file is cut off before its end")
        self._set_marks(False, False)

    def _open_group(self) -> None:
        if len(self._outer) >= MAX_DEPTH:
            raise refusal(Reason.TOO_COMPLEX, f"the RTF file nests groups more than {MAX_DEPTH} deep")
        self._outer.append(self._group)
        self._group = copy(self._group)
        self._group.closing, self._group.starred_sink = "", None

    def _close_group(self) -> None:
        closing, self._group = self._group.closing, self._outer.pop()
        if closing:
            if self.body[-1:] == ["\n"]:  # A note's last paragraph would end the line that cites it.
                self.body.pop()
            self._write(closing, marked=False)

    def _read_run(self, run: bytes) -> None:
        if self._group.sink is None:
            return
        data = run.translate(None, b"\r\n\0")
        if b"\\" in data:
            data = _ESCAPE.sub(lambda escape: _BYTE_FOR_ESCAPE[escape[0]], data)
        # What follows a `\u` repeats it for readers that know no Unicode ("Unicode RTF").
        data, self._fallback_left = data[self._fallback_left :], 0
        if not data:
            return
        font = self._group.font
        # Careless writers call every font Western; until one is chosen, the file's code page counts for more.
        if font is None and self._font_codecs.get(self._default_font) != "cp1252":
            font = self._default_font
        if self._group.sink is self._font_table:
            if (name := data.partition(b";")[0].decode("latin-1").lower()) in tables.PICTURE_FONTS:
                self._font_codecs[font] = name
        elif (codec := self._font_codecs.get(font, self._default_codec)) in tables.PICTURE_FONTS:
            self._write(data.decode("latin-1").translate(tables.PICTURE_FONTS[codec]))
        else:
            text = data.decode(codec, "replace")
            is_cell = self._group.in_table and self._group.sink is self.body
            self._write(text.replace("|", r"\|") if is_cell else text)

    def _read_unicode(self, token: re.Match[bytes]) -> int:
        """Writes a `\\u` character, with those that follow it if it can, and says where they end."""
        run = _UNICODE_RUN.match(token.string, token.start()) if self._group.fallback_length == 1 else None
        if not run:
            run, self._fallback_left = token, self._group.fallback_length
        units = "".join([chr(int(number) % 0x10000) for number in _UNICODE_UNIT.findall(run[0])])
        self._write(units.translate(tables.SYMBOL_FONT_UNITS))
        return run.end()

    def _read_word(self, word: bytes, number: int | None) -> None:
        group = self._group
        if word in tables.CHARACTERS:
            self._write(tables.CHARACTERS[word])
        elif word in tables.LINE_ENDS:
            self._write(" " if group.in_table else tables.LINE_ENDS[word], marked=False)
            if not group.in_table:
                self.columns.end_table()
        elif word in tables.SEPARATORS:
            self._write(tables.SEPARATORS[word], marked=False)
            if group.sink is self.body and not (group.hidden or group.deleted):
                self.columns.note_separator(word)
        elif word in tables.SWITCHES:
            setattr(group, tables.SWITCHES[word], number != 0)
        elif word in self._unread:
            group.sink = None
        elif word in tables.DESTINATIONS:
            self._enter_destination(word)
        elif word in tables.SETTINGS:
            self._apply_setting(word, number)

    def _enter_destination(self, word: bytes) -> None:
        """Decides where the group's text goes ("Destinations")."""
        group = self._group
        if word in (b"*", b"upr"):
            group.starred_sink, group.sink = group.sink, None
            return
        if group.starred_sink is not None:
            group.sink = group.starred_sink
        if word == b"ud":
            group.sink = self._outer[-1].starred_sink
        elif word == b"fonttbl":
            group.sink = self._font_table
        elif word in self.properties:
            group.sink = self.properties[word] = []
        elif word == b"fldinst":
            group.sink = self._instruction = []
        elif word == b"fldrslt":
            self._start_field_result()
        elif word == b"nesttableprops":
            group.in_nested_row = True
        elif word == b"footnote":
            group.raised = False
            self._enclose(" [note:", "]")
        elif word in (b"shptxt", *tables.PAGE_FURNITURE):
            self._enclose("\n", "\n")

    def _start_field_result(self) -> None:
        instruction, self._instruction = _joined(self._instruction), []
        if (link := _HYPERLINK.match(instruction)) and self._links:
            self._enclose("[", f"]({link[1]})")
        elif symbol := _SYMBOL.match(instruction):
            # Word leaves the result of this field empty.
            self._write(chr(int(symbol[1])).translate(tables.PICTURE_FONTS[symbol[2].lower()]))
            self._group.sink = None

    def _apply_setting(self, word: bytes, number: int | None) -> None:
        group = self._group
        if word == b"f":
            group.font = number
        elif word == b"trowd" and not group.in_nested_row:
            self.columns.edges = []
        elif word == b"cellx" and not group.in_nested_row:
            self.columns.edges.append(number or 0)
        elif word == b"pard":
            group.in_table = False
        elif word == b"plain":
            group.font = None
            group.hidden = group.deleted = group.struck = group.raised = False
        elif word in (b"nosupersub", b"sub"):
            group.raised = False
        elif word == b"uc":
            group.fallback_length = max(0, number or 0)
        elif word == b"deff":
            self._default_font = number
        elif word == b"fcharset" and number in tables.CHARSET_CODECS:
            self._font_codecs[group.font] = tables.CHARSET_CODECS[number]
        elif word == b"cpg":
            self._font_codecs[group.font] = self._code_page(number)
        elif word == b"ansicpg":
            self._default_codec = self._code_page(number)
        elif word in tables.DOCUMENT_CODECS:
            self._default_codec = tables.DOCUMENT_CODECS[word]

    def _code_page(self, number: int | None) -> str:
        try:
            return codecs.lookup("mac_roman" if number == 10000 else f"cp{number}").name
        except LookupError:
            return self._default_codec

    def _enclose(self, opening: str, closing: str) -> None:
        self._write(opening, marked=False)
        self._group.closing = closing

    def _write(self, text: str, *, marked: bool = True) -> None:
        group = self._group
        if group.sink is None or group.hidden or group.deleted:
            return
        if group.sink is self.body:
            self._set_marks(marked and group.struck, marked and group.raised)
        group.sink.append(text)

    def _set_marks(self, struck: bool, raised: bool) -> None:
        """Without marks, a struck price would read as current and a million as 106."""
        if (struck, raised) != self._marks:
            was_struck, was_raised = self._marks
            self.body.append("</sup>" * was_raised + "~~" * (struck != was_struck) + "<sup>" * raised)
            self._marks = (struck, raised)
