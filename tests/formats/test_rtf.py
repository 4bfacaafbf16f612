import random

import pytest

import urlctx

FONTS = (
    r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204{\*\panose 0202}Arial Cyr;}"
    r"{\f2\fcharset128 \'82\'6c;}{\f3\fcharset2 Symbol;}{\f4\fcharset2 Wingdings;}}"
)
LINK = r'{\field{\*\fldinst{HYPERLINK "https://%s.example/"}}{\fldrslt{\ul %s}}}'


def read(content, **options):
    return urlctx.extract(rf"{{\rtf1\ansi\deff0{FONTS}{content}}}".encode("latin-1"), **options)


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (
            r"{\colortbl;\red0;}{\*\generator Pen;}One {\b bold} line\par Two\tab 1.10",
            "One bold line\nTwo\t1.10",
        ),
        ("wrap\r\nped\\\nnext", "wrapped\nnext"),
        (r"\{a\} C:\\'e9 caf\'E9 \ldblquote x\rdblquote  so\-ft", "{a} C:\\'e9 café “x” soft"),
        (r"{\f1 \'cf\'f0\'e8}\'e9", "Приé"),
        (r"\ansicpg1250 \'b9", "ą"),
        (r"\ansicpg1251 {\f0 caf\'e9} {\f1 \'e9}", "café й"),
        (r"A{\super\chftn{\*\footnote\chftn\pard\plain  Source.}} b", "A [note: Source.] b"),
        (r"a{{\NeXTGraphic chart.png \width10}}b", "ab"),
        (r"\intbl a|b\cell c\cell\row\pard d|e", "a\\|b | c |\nd|e"),
        (r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 12}{\fldrslt\f3\fs24}}g', "5 μg"),
        (r"\ansicpg936 {\listtext\f4\'a7\tab}Paid {\f4\'fe}", "▪\tPaid ☑"),
        (r"\ansicpg99999 \'e9", "é"),
        (r"\f2 \'93\'8c\'95\\\'83A", "東表ア"),
        (r"\u233e\u26481\'3f!{\uc2\u20140\'8b\'9e}{\uc0\u233 x}", "é東!京éx"),
        (r"\u-10179?\u-8704? \u-10179?.", "😀 \ufffd."),
        (r"{\upr{?}{\*\ud{\u26481?}}}", "東"),
        (r"5 {\f3 m}g {\f3\'b3} 2 {\f3\u-3987\'6d}g", "5 μg ≥ 2 μg"),
        (r"{\listtext\f3\'b7\tab}Salt", "•\tSalt"),
        (
            r"10{\super 6} or 10\super 2\nosupersub , {\strike $2}{\strike 0} $15",
            "10<sup>6</sup> or 10<sup>2</sup>, ~~$20~~ $15",
        ),
        (r"a{\v hidden}{\deleted gone}\v x\v0 b", "ab"),
        (r"Fact{\super\chftn}{\footnote\pard{\super\chftn} Source.\par} More", "Fact [note: Source.] More"),
        (r"a{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt Box}}{\shprslt Box}}b", "a\nBox\nb"),
        (
            r"\trowd\intbl a\par b\cell\cell 007\cell\row\intbl c\cell\row\pard d\par e",
            "a b |  | 007 |\nc |\nd\ne",
        ),
        (
            f"{LINK % ('a', 'one')} and {LINK % ('b', 'two')}",
            "[one](https://a.example/) and [two](https://b.example/)",
        ),
        (r"\intbl a\nestcell{\*\nesttableprops\trowd\nestrow}{\nonesttables\par}b\nestcell", "a |\nb |"),
        (r"Page {\field{\*\fldinst PAGE}{\fldrslt 3}}", "Page 3"),
        ("a{\\pict\\bin4 }\0{\\}{\\pict 89504e}b", "ab"),
        (r"a {\mmath{\*\moMath{\mr x}}} b", "a [equation] b"),
    ],
)
def test_the_text_is_what_a_word_processor_shows(content, text):
    assert read(content).text == text


def row(edges, *cells):
    definition = r"\trowd" + "".join(rf"\cellx{edge}" for edge in edges)
    return definition + "".join(rf"\pard\intbl {cell}\cell" for cell in cells) + rf"{{{definition}\row}}"


def test_values_after_a_merged_cell_stay_under_their_headers():
    first = row([2000, 3000], "Wide", "C") + row([1000, 2010, 3000], "a", "b", "c")
    assert read(first + r"\pard\par" + row([3000], "Other")).text == "Wide |  | C |\na | b | c |\n\nOther |"


def test_title_and_author_are_metadata():
    document = read(r"{\info{\title Caf\'e9}{\author Test Kitchen}{\company X}}Text")
    assert (document.title, document.metadata.author, document.text) == ("Café", "Test Kitchen", "Text")


def test_options():
    content = r"{\header Draft}" + LINK % ("a", "one")
    assert read(content, links=False).text == "one"
    assert read(content, links=False, mode="full").text == "Draft\none"
    assert content in read(content, mode="raw").text


def test_plain_text_served_as_rtf_is_read():
    assert urlctx.extract(b"C:\\new {1}", content_type="text/rtf").text == "C:\\new {1}"


@pytest.mark.parametrize(("content", "reason"), [("{" * 2000, "too_complex"), ("", "empty")])
def test_refusals(content, reason):
    with pytest.raises(urlctx.ReadError) as refused:
        read(content)
    assert refused.value.failure.reason == reason


def test_a_cut_file_is_unreadable_but_an_unclosed_group_is_not():
    assert read("a{{b").text == "ab"
    with pytest.raises(urlctx.ReadError, match="cut off"):
        urlctx.extract(rb"{\rtf1\ansi The first half of a sen")


def test_any_text_survives_a_round_trip():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices("ab1'{}\\é東😀", k=20))
        units = memoryview(text.encode("utf-16-le")).cast("h")
        content = "".join(
            rf"\u{unit}?" if not 0 < unit < 256 else chr(unit) if chr(unit) in "ab1'" else rf"\'{unit:02x}"
            for unit in units
        )
        assert read(content).text == text


def test_words_in_any_order_never_fail():
    rng = random.Random(0)
    words = r"\* \upr \ud \u \u-1 \u55357 \uc-1 \f \f2 \fcharset \cpg "
    words += r"\fldrslt \fldinst \title \footnote \' \'9 x {} }{"
    for _ in range(1000):
        assert (
            read("Start{" + " ".join(rng.choices(words.split(), k=12)) + " }")
            .text.encode()
            .startswith(b"Start")
        )
