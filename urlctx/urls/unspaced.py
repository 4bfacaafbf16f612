"""Where a URL ends in Japanese, Korean, Chinese or Thai prose, which puts no space after it.

Both "/xを要約して" and "/wiki/東京" occur, so the script alone does not decide. Each run of such letters is
judged by what comes before it, what comes after it, and whether it reads as grammar.
"""

import re

_LETTERS = (
    r"\u0e01-\u0e5b\u3005-\u3007\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3\uff66-\uff9f\U00020000-\U000323af"
)
_RUN = re.compile(rf"[{_LETTERS}]+")
# Only a host's last label counts: the earlier ones of an international name may mix scripts.
_HOST_THEN_PROSE = re.compile(rf"(?:[^/?#]{{1,253}}?[.:][a-zA-Z0-9]+|localhost)(?=[{_LETTERS}]++(?!\.[a-z]))")
_PATH_START = re.compile(r"[/?#]")

_KOREAN_PARTICLE = (
    r"(?:(?:에서|에게|으로|이랑|이나|부터|까지|보다|처럼|하고|[와과을를은는이가의에로랑도만나])[는도의만]?"
    r"|입니다|이고|이다|이야|인데|이?라는)"
)
# Grammar that no page name starts with. A lone hiragana is a particle; more of them may be a word.
_CHINESE_QUESTION = "(?:是|有|[讲講说說写寫]了?|[讲講说說]的是)(?:什[么麼]|哪些|啥)|怎[么麼][样樣]"
_OPENS_PROSE = re.compile(
    rf"を|について|に関|にある|にあった|では|には|とは|との|から|です|って|[とのはがにでもやへ](?![ぁ-ゖー])|{_KOREAN_PARTICLE}$"
    rf"|{_CHINESE_QUESTION}|的|[这這][个個篇页頁份两兩些里裡]|[中里裡上]的|[和与與及跟或]$|以及|并|並"
)
_GRAMMAR_IN_NAME = re.compile(
    rf"を|について|に関して|{_CHINESE_QUESTION}|の(?:内容|要約|要点|記事|ページ|違い)|的(?:内容|內容|主要|区别)"
)
_AND_BEFORE_NEXT_URL = re.compile(r"(?<=.)(?:以及|[とや和与與及跟])$")
_NEXT_URL = re.compile(r"[\s、，]*https?:")
_URL_GOES_ON = re.compile(r"[\w%()-]{0,200}(?:[/&?=]|\.[a-z0-9]{2,5}\b)|[_-]", re.ASCII | re.IGNORECASE)
_ENDS_IN_PARTICLE = re.compile(r"(?:[!-~][とのはがにでもや的和]|を|について)$")
_COUNTER = re.compile(r"\d(?!日本)[年月日号號回期년월일회호]")
# Where a URL carries words of its own: an encyclopaedia's title, a tag or a search.
_NAME_FOLLOWS = re.compile(r"/(?:wiki|item|w|tags?|search)/|[?&](?:q|query|search|keywords?|wd?)=")
# Japanese and Chinese prose has no spaces, so one before it was put there to end the URL.
_SPACE_THEN_PROSE = re.compile(r"\s[\u3041-\u30ff\u3400-\u9fff]")
_COMPARISON = re.compile(r"\s*(?:https?:|비교|함께|같이)")
_PARTICLE_AFTER_OTHER_SCRIPT = re.compile(rf"(?<=[^가-힣]){_KOREAN_PARTICLE}$")
_KOREAN_ENDING = re.compile(r"(?<=[가-힣])(?:에서|에|으로|이랑|[을를은는와과])$")


def cut_at_prose(candidate: str, following: str) -> str:
    """`candidate` is a URL without its scheme; `following` is the start of the text after it."""
    if host := _HOST_THEN_PROSE.match(candidate):
        return host[0]
    path = _PATH_START.search(candidate)
    if not path:
        return candidate
    if _SPACE_THEN_PROSE.match(following) and not _ENDS_IN_PARTICLE.search(candidate):
        return candidate
    in_name = False
    name_start = marker.end() if (marker := _NAME_FOLLOWS.search(candidate)) else len(candidate)
    for run in _RUN.finditer(candidate, path.start()):
        if _is_prose(run, in_name, name_start):
            return candidate[: run.start()]
        in_name = True
        if not _URL_GOES_ON.match(candidate, run.end()):
            name = _without_grammar(run[0], following if run.end() == len(candidate) else "")
            if name != run[0]:
                return candidate[: run.start()] + name
    return candidate


def _is_prose(run: re.Match[str], in_name: bool, name_start: int) -> bool:
    candidate, start = run.string, run.start()
    glued = candidate[start - 1].isalnum() or candidate[start - 1] in ").,;!"
    goes_on = _URL_GOES_ON.match(candidate, run.end())
    if start == name_start:
        return False
    if _OPENS_PROSE.match(run[0]) and (glued or not goes_on):
        return True
    if not glued or goes_on or in_name or _COUNTER.match(candidate, start - 1):
        return False
    return start < name_start or "ぁ" <= run[0][0] <= "ゖ"


def _without_grammar(name: str, following: str) -> str:
    if grammar := _GRAMMAR_IN_NAME.search(name):
        return name[: grammar.start()]
    if _NEXT_URL.match(following):
        name = _AND_BEFORE_NEXT_URL.sub("", name)
    name = _PARTICLE_AFTER_OTHER_SCRIPT.sub("", name)
    ending = _KOREAN_ENDING.search(name)
    if not ending or not following.strip() or not _agrees(name[ending.start() - 1], ending[0]):
        return name
    # 와 and 과 ("and") end many names, so they count only where something is joined on.
    return name[: ending.start()] if ending[0] not in "와과" or _COMPARISON.match(following) else name


def _agrees(syllable: str, particle: str) -> bool:
    """A particle's form depends on whether the word ends in a consonant, so 사과 and 마을 hold none."""
    ends_in_consonant = (ord(syllable) - ord("가")) % 28 != 0
    return particle[0] == "에" or ends_in_consonant == (particle[0] in "을은과으이")
