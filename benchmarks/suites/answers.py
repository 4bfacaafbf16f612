"""Budgets and citations: whether answers survive a cut, whether the right page is cited, and how fast."""

import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean, median

from benchmarks.report import Table, cpu_seconds
from urlctx.context import Citation, build_context
from urlctx.context.index import index_of
from urlctx.document import Document
from urlctx.tokens import estimate_tokens

ARTICLES = 6
BUDGET = 1000
PAGES = 5
DRAWS = 10


def run(corpus: Path) -> Iterator[Table]:
    answers = corpus / "answers"
    claims = [json.loads(line) for line in (answers / "wice/dev.jsonl").read_text("utf-8").splitlines()]
    pages = [document(number, "\n\n".join(claim["evidence"])) for number, claim in enumerate(claims)]
    yield Table(
        f"Answers that survive when {ARTICLES} articles are cut to {BUDGET:,} tokens",
        ["Set", "Questions", "Answer kept", "In its own place", "Keeping each article's start"],
        [
            survival(path)
            for folder in ("xquad", "jglue")
            for path in sorted((answers / folder).glob("*.json"))
        ],
    )
    yield Table(
        f"Citations on WiCE with {PAGES} pages in context, over {DRAWS} draws of the other pages",
        ["Measure", "Share"],
        [(name, f"{share:.1%}") for name, share in citing(claims, pages).items()],
    )
    yield Table(
        "CPU milliseconds to pack 20 pages and cite an answer of 15 sentences (medians)",
        ["Pages", "Tokens in all", "Budget", "First question", "Later: pack", "Later: cite", "Later: both"],
        list(timings(claims, pages)),
    )


def document(number: int, text: str, title: str = "") -> Document:
    url = f"https://pages.example/articles/{number}"
    return Document(
        url=url, final_url=url, title=title, text=text, media_type="text/html", tokens=estimate_tokens(text)
    )


def survival(path: Path) -> list[object]:
    articles, questions = [], []
    for number, article in enumerate(json.loads(path.read_text("utf-8"))["data"]):
        # JSQuAD repeats the title at the start of every paragraph.
        paragraphs = [paragraph["context"].split(" [SEP] ")[-1] for paragraph in article["paragraphs"]]
        articles.append(document(number, "\n\n".join(paragraphs), article["title"]))
        questions += [
            (number, qa["question"], qa["answers"][0], paragraph["context"])
            for paragraph in article["paragraphs"]
            for qa in paragraph["qas"]
        ]
    rng = random.Random(0)
    outcomes = []
    for number, question, answer, paragraph in questions:
        source = articles[number]
        given = [source, *rng.sample(articles[:number] + articles[number + 1 :], ARTICLES - 1)]
        rng.shuffle(given)
        text = build_context(question, given, max_tokens=BUDGET).text
        # A short answer can occur by chance, so also look for it with the characters on either side of it.
        start, end = answer["answer_start"], answer["answer_start"] + len(answer["text"])
        sides = (paragraph[max(0, start - 10) : end], paragraph[start : end + 10])
        opening = source.text[: len(source.text) * BUDGET // ARTICLES // source.tokens]
        kept = answer["text"] in text
        outcomes.append((kept, any(side.strip() in text for side in sides), answer["text"] in opening))
    return [path.stem, len(questions), *(f"{mean(column):.1%}" for column in zip(*outcomes, strict=True))]


def citing(claims: list[dict], pages: list[Document]) -> dict[str, float]:
    rng = random.Random(0)

    def cite(answer: str, sources: list[Document]) -> list[Citation]:
        return build_context("What do these say?", rng.sample(sources, len(sources))).cite(answer)

    supported = [number for number, claim in enumerate(claims) if claim["label"] == "supported"]
    right, quoted, silent = [], [], []
    both: dict[str, list[bool]] = {", while": [], " and": []}
    for _ in range(DRAWS):
        for number, claim in enumerate(claims):
            others = rng.sample(pages[:number] + pages[number + 1 :], PAGES)
            silent.append(not cite(claim["claim"], others))
            if number not in supported:
                continue
            citations = cite(claim["claim"], [pages[number], *others[1:]])
            labelled = [claim["evidence"][n] for group in claim["supporting_sentences"] for n in group]
            right.append({citation.url for citation in citations} == {pages[number].url})
            quoted.append(any(citation.quote in line for citation in citations[:2] for line in labelled))

            first, second, *rest = rng.sample(supported, PAGES)
            for joint, outcomes in both.items():
                joined = f"{claims[first]['claim'].rstrip('.')}{joint} {claims[second]['claim']}"
                urls = {citation.url for citation in cite(joined, [pages[n] for n in (first, second, *rest)])}
                outcomes.append(urls == {pages[first].url, pages[second].url})
    return {
        "Supported claims that cite only the right page": mean(right),
        "Supported claims with a labelled sentence in the first two quotes": mean(quoted),
        "Claims from other pages that get no citation": mean(silent),
        "Two claims joined by 'while' that cite exactly their two pages": mean(both[", while"]),
        "Two claims joined by 'and' that cite exactly their two pages": mean(both[" and"]),
    }


def timings(claims: list[dict], pages: list[Document]) -> Iterator[list[object]]:
    rng = random.Random(0)
    by_size = sorted(range(len(pages)), key=lambda number: pages[number].tokens)
    for name, pool in (("Any", by_size), ("Longest", by_size[-30:])):
        for budget in (8000, 100_000, None):
            rounds = []
            for _ in range(9):
                chosen = rng.sample(pool, 20)
                sources = [pages[number] for number in chosen]
                answer = " ".join(claims[number]["claim"] for number in chosen[:15])
                index_of.cache_clear()
                row = [sum(source.tokens for source in sources) / 1000]
                for number in chosen[:2]:
                    pack = partial(build_context, claims[number]["claim"], sources, max_tokens=budget)
                    packing, context = cpu_seconds(pack)
                    citing, _ = cpu_seconds(partial(context.cite, answer))
                    row += [packing, citing, packing + citing]
                rounds.append(row)
            tokens, _, _, *times = (median(column) * 1000 for column in zip(*rounds, strict=True))
            yield [
                name,
                f"{tokens:,.0f}",
                f"{budget:,}" if budget else "none",
                *(f"{ms:.1f}" for ms in times),
            ]
