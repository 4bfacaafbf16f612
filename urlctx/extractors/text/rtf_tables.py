"""The RTF control words that bear on the text. All others are formatting."""

HEX = "0123456789abcdefABCDEF"

CHARACTERS = {
    b"emdash": "—",
    b"endash": "–",
    b"bullet": "•",
    b"lquote": "‘",
    b"rquote": "’",
    b"ldblquote": "“",
    b"rdblquote": "”",
    b"emspace": " ",
    b"enspace": " ",
    b"qmspace": " ",
    b"~": "\N{NO-BREAK SPACE}",
    b"_": "-",
    b"zwj": "\N{ZERO WIDTH JOINER}",
    b"zwnj": "\N{ZERO WIDTH NON-JOINER}",
    b"mmath": "[equation]",
}
LINE_ENDS = {b"par": "\n", b"line": "\n", b"\n": "\n", b"\r": "\n", b"page": "\n\n", b"sect": "\n\n"}
SEPARATORS = {b"tab": "\t", b"cell": " | ", b"nestcell": " | ", b"row": "\n", b"nestrow": "\n"}

# Words that turn a field of the group's state on, or off when followed by 0.
SWITCHES = {
    b"intbl": "in_table",
    b"v": "hidden",
    b"deleted": "deleted",
    b"strike": "struck",
    b"striked": "struck",
    b"super": "raised",
}

# Groups that are not text, or repeat it for old readers, and that are not always marked with `\*`.
UNREAD = frozenset(
    b"colortbl stylesheet listtable listoverridetable revtbl filetbl info pict objdata nonshppict shprslt sp "
    b"NeXTGraphic pn xe tc txe nonesttables ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn".split()
)
PAGE_FURNITURE = frozenset(b"header headerl headerr headerf footer footerl footerr footerf".split())
DESTINATIONS = PAGE_FURNITURE | frozenset(
    b"* upr ud fonttbl title author fldinst fldrslt footnote shpinst shptxt nesttableprops".split()
)

DOCUMENT_CODECS = {b"mac": "mac_roman", b"pc": "cp437", b"pca": "cp850"}
SETTINGS = frozenset(
    [*b"f pard plain nosupersub sub uc deff fcharset cpg ansicpg trowd cellx".split(), *DOCUMENT_CODECS]
)
# Every word above that is spelled with letters, and the two whose data follows them.
WORDS = frozenset(
    filter(
        bytes.isalpha, [*CHARACTERS, *LINE_ENDS, *SEPARATORS, *SWITCHES, *UNREAD, *DESTINATIONS, *SETTINGS]
    )
) | {b"u", b"bin"}

CHARSET_CODECS = {
    0: "cp1252",
    77: "mac_roman",
    78: "cp932",
    79: "cp949",
    80: "cp936",
    81: "cp950",
    128: "cp932",
    129: "cp949",
    130: "johab",
    134: "cp936",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
    254: "cp437",
    255: "cp850",
}

# The Symbol font draws Greek and mathematics in place of Latin: its "mg" is a microgram.
SYMBOL_FONT = str.maketrans(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz\xa3\xa5\xac\xae\xb3\xb4\xb7\xb8\xb9\xbb",
    "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖαβχδεφγηιϕκλμνοπθρστυϖωξψζ≤∞←→≥×•÷≠≈",
)
# With the bullets, ticks and boxes of Wingdings.
PICTURE_FONTS = {
    "symbol": SYMBOL_FONT,
    "wingdings": str.maketrans("JLlnoqv\xa7\xa8\xd8\xe0\xfb\xfc\xfd\xfe", "☺☹●■☐☐❖▪☐➢→✗✓☒☑"),
}
# Word also writes the Symbol font's characters as private-use code points, from U+F000.
SYMBOL_FONT_UNITS = {0xF000 + code: chr(code).translate(SYMBOL_FONT) for code in range(0x20, 0x100)}
