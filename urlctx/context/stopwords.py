"""Words that say nothing about where to look: grammar, and talk about the task or the sources.

Rarity already discounts grammar in any language, given enough text. These lists matter on short pages,
and for words such as "summarise" that are rare on a page but are not what the user is looking for.
"""

import re

URL = re.compile(r"(?:https?://|www\.)[!-;=?-~]+", re.IGNORECASE)

_LISTS = (
    """a about above according across after again against all almost along already also although am among an
    and another any are around article articles as at away back based be became because become been before
    being below between both brief briefly but by calls can compare compared comparison could describe did
    difference differences do document documents does each either even ever every explain few following for
    former from gist give had has have he her here herself him himself his how however i if in instead into
    is it its itself just later latter like link links main many may me mention mentioned mentions might
    more most much must my need needs neither never no nor not now of off often on once only or other our
    out over overview own page pages pdf please points provided rather recipe recipes require requires
    respectively s said same say says several shall she should since so some source sources states still
    such summarise summarize summary t takeaways takes tell than that the their them themselves then there
    these they this those though through throughout thus tl tldr to too under unlike until up upon url urls
    us use uses using versus very vs was we well were what when where whereas whether which while who whom
    whose why will with within without would yet you your""",
    """aber als am an artikel auch auf aus bei beide beiden bitte das dass dem den der des die diese diesen
    dieser dieses ein eine einem einen einer er es fasse für hat hatte im in ist laut mit nach nicht oder
    quelle seite seiten sich sie sind und vergleiche viele vom von wann war waren warum was welche welchem
    welchen welcher welches wer werden wie wird wo wurde wurden während zu zum zur zusammen
    zusammenfassung""",
    """a al ambas ambos artículo como compara con cuando cuál cuáles cuándo cuántas cuánto cuántos cómo de
    del dónde el en era es esta estas este estos favor fue fuente fueron ha la las lo los mientras más no o
    para pero por página páginas que quién qué resume resumen se según son su sus un una y""",
    """a article au aux avec ce ces cet cette combien comment compare comparez d dans de des du elle en est
    et il l la le les mais ne ou où page pages par pas pour pourquoi qu quand que quel quelle quelles quels
    qui résume résumez résumé sa se selon ses son sont source sur tandis un une à été""",
    """a ao artigo as com como compare da das de do dos e em enquanto esta este foi fonte mas na no não o
    onde os ou para por página quais qual quando quantos que quem resuma resumo se segundo são um uma é""",
    """a al articolo che chi come con confronta cosa da dei del della di dove e fonte gli ha i il in l la le
    ma mentre nel nella non o pagina per qual quale quali quando quanti questa questo riassumi secondo si
    sono su un una è""",
    """а был была были было в во где для его ее если её же за и из или источник их к как какая какие каким
    каких какого какое какой каком когда кратко кто ли на не но о оба обе он она они от перескажи по
    пожалуйста почему при с сколько со согласно сравни статье статью статья страница странице страницу
    страницы то у чем что эта эти это этой этот эту""",
    """أن أو أي أين إلى التي الذي الصفحة المصدر المقال بين بينما على عن في قارن كان كانت كم كيف لا لخص لماذا
    ما ماذا متى مع من هذا هذه هل هو هي""",
    """इन इस एक और कब करें कहाँ का कि कितना कितनी कितने किस की के कैसे को कौन क्या जबकि तुलना था थी थे दोनों
    ने पर पृष्ठ पेज भी में यह लिए लेख वह सारांश से स्रोत है हैं""",
)
_LANGUAGES = [frozenset(words.split()) for words in _LISTS]
_WORD = re.compile(r"([\w\u0900-\u0963]+)")
# Scripts in which words run together or carry particles, so that a list cannot be matched word by word.
_PHRASES = re.compile(
    "要約|まとめて|比較して|教えて|ください|下さい|について|によると|ページ|[こそ](?:の記事|れらの|の)|です|ます|"
    "どちらも|両方|レシピ|を使(?:い|う|って)|"
    "总结|總結|概括|摘要|比较一下|一下|[这這](?:篇文章|个|個|些|两个|兩個)|网页|網頁|页面|頁面|什么|什麼|请问|"
    "(?:요약|비교해|알려|무엇|페이지|따르면|레시피)[가-힣]*|모두|동안|"
    "주세요|[습입합]니[다까]|สรุป|เปรียบเทียบ|อะไร|หน้านี้"
)


def content_words(texts: list[str]) -> list[str]:
    """`texts` without their URLs and stop words.

    The texts are taken to be in one language, since one language's grammar is another's subject:
    "war", "son", "die".
    """
    pieces = [_WORD.split(_PHRASES.sub(" ", URL.sub(" ", text)).lower()) for text in texts]
    seen = {word for piece in pieces for word in piece[1::2]}
    stop = max(_LANGUAGES, key=lambda words: len(words & seen))
    return ["".join([part for part in piece if part not in stop]) for piece in pieces]
