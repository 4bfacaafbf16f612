import random

import pytest

from urlctx import find_urls

A = "https://a.example"


@pytest.mark.parametrize(
    ("before", "url", "after"),
    [
        ("(see ", f"{A}/x_(y)", ")."),
        ("[t](", f"{A}/", ")"),
        ("[t](", f"{A}/p", ' "title")'),
        ("<", f"{A}/?a[]=1&b=2", ">"),
        ("**", f"{A}/x", "**, then"),
        ("_", f"{A}/x", "_"),
        ("id ", f"{A}/x_", " ends so"),
        ("'", f"{A}/x", "','b'"),
        ("|", f"{A}/x", "|cell|"),
        ("as in ", f"{A}/x", "[1]."),
        ("“", f"{A}/l'été", "”?"),
        ("", "HTTP://[2620:fe::fe]:81/x", "!"),
        ("", f"https://web.archive.org/web/1/{A}/x", ""),
        ("", f"{A}/go?to=https://b.example/", ""),
        ("", f"{A}/x,y;z", ", and"),
        ("", f"{A}/wiki/Москва", "."),
        ("", "ftp://a.example/file", ""),
        ("この", f"{A}/x", "を要約して"),
        ("", f"{A}/x", "の内容は？"),
        ("", f"{A}/", "を要約して"),
        ("", A, "について教えて"),
        ("", f"{A}:8080", "を"),
        ("「", f"{A}/wiki/東京", "」"),
        ("", f"{A}/wiki/東京", ""),
        ("", f"{A}/wiki/東京", "を要約して"),
        ("", f"{A}/wiki/東京", "について"),
        ("", f"{A}/wiki/千と千尋の神隠し", "。"),
        ("", f"{A}/wiki/となりのトトロ", " とは"),
        ("", f"{A}/wiki/2020年東京オリンピック", ""),
        ("", f"{A}/wiki/Tシャツ", ""),
        ("", f"{A}/files/report最終版.pdf", "を読んで"),
        ("", f"{A}/x", "をREADME.mdと比べて"),
        ("", "https://日本語.jp/", ""),
        ("", "https://日本語.jp", "を見て"),
        ("", f"{A}/x", "와 비교"),
        ("", f"{A}/123", "에서는 무엇을"),
        ("", f"{A}/x", "요약해줘"),
        ("", f"{A}/", "을 요약"),
        ("", f"{A}/wiki/서울", "을 요약해 줘"),
        ("", f"{A}/wiki/사과", " 요약"),
        ("", f"{A}/wiki/고양이", " 요약"),
        ("", f"{A}/search?q=김치&page=2", "를 봐"),
        ("请总结", f"{A}/x", "的内容，谢谢"),
        ("", f"{A}/x", "里面说了什么"),
        ("", f"{A}/wiki/中华人民共和国", "，"),
        ("", f"{A}/wiki/这就是街舞", ""),
        ("[w](", f"{A}/wiki/時をかける少女", ")を"),
        ("[w](", f"{A}/wiki/Apple_Inc.", ")."),
        ("<", f"{A}/x전자", ">"),
        ("", f"{A}/?query=LG전자", " 요약"),
        ("", f"{A}/topics/Web開発", " を見て"),
        ("", f"{A}/x", "を 要約して"),
        ("", f"{A}/wiki/并行计算", "是什么"),
        ("", f"{A}/w/오타와", " 요약해줘"),
        ("", f"{A}/w/서울", "과 비교"),
        ("", f"{A}/", "讲了什么"),
        ("", f"{A}/docs/", "にあるコード"),
        ("", f"{A}/post/123", "日本語で要約して"),
        ("สรุป", f"{A}/x", "ให้หน่อย"),
    ],
)
def test_the_url_comes_whole_and_alone(before, url, after):
    assert find_urls(before + url + after) == [url]


@pytest.mark.parametrize("between", [",", "、", "と", "와 ", "和", " and ", "](", "\n"])
@pytest.mark.parametrize("path", ["/x", "/wiki/東京"])
def test_neighbours_are_told_apart(between, path):
    assert find_urls(f"{A}{path}{between}https://b.example/y") == [A + path, "https://b.example/y"]


def test_repeats_and_non_urls_are_left_out():
    assert find_urls(f"{A}/x www.b.example https:// git+https://c.example {A}/x") == [f"{A}/x"]


def test_urls_survive_any_wrapping():
    rng = random.Random(3)
    wrappers = [
        ("(", ")"),
        ("<", ">"),
        ('"', '".'),
        ("", "を"),
        ("", "와"),
        ("`", "`"),
        ("（", "）"),
        ("", "?!"),
    ]
    for _ in range(500):
        urls = [f"{A}/{i}{''.join(rng.choices('ab/-_.~%&=(', k=6)).replace('(', '(x)')}z" for i in range(4)]
        text = " ".join(url.join(rng.choice(wrappers)) for url in urls)
        assert find_urls(text) == urls


@pytest.mark.parametrize("filler", ["(", "a東", "http://a)/", ".", "/東", "a.東"])
def test_long_hostile_text_gives_only_its_own_substrings(filler):
    text = f"{A}/" + filler * 100_000
    found = find_urls(text)
    assert found
    assert all(url in text for url in found)
