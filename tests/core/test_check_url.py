"""The validator. Every address here is only a string: none is resolved or dialled."""

import random
from ipaddress import IPv4Address

import pytest

from urlctx import ConfigError, Limits, Policy, ReadError, check_url

VERDICTS = {
    "invalid_url": [
        *("", "shop.example/cart", "shop.example:8080/x", "//shop.example", "http://", "http://a b.example/"),
        *(
            "http://a.example:99999/",
            "http://a.example:0",
            "http://[::2",
            "http://300.1.1.1/",
            "http://a..example/",
        ),
        *("http://a.example\\@b.example/", f"http://{'x' * 64}.example/", "http://a.example/" + "x" * 20_000),
        *("http://a.example/\ud800", "http://a*b.example/"),
    ],
    "unsupported_scheme": [
        "file:///tmp/a",
        "FTP://a.example/",
        "data:,x",
        "ws://a.example",
        "mailto:a@b.example",
    ],
    "credentials": ["https://me:secret@a.example/", "https://me@a.example/", "http://a.example@127.0.0.1/"],
    "local_address": [
        *(
            "http://LOCALHOST./",
            "http://app.localhost:3000",
            "http://127.1/",
            "http://0x7f000002/",
            "http://0/",
        ),
        *("http://[::1]/", "http://[::ffff:127.9.9.9]/", "http://１２７.０.０.１/", "http://%6cocalhost/"),
    ],
    "private_address": [
        *("http://10.9.8.7/", "http://172.20.0.1/", "http://192.168.0.9/", "http://100.99.0.1/"),
        *("http://169.254.169.254/", "http://168.63.129.16/", "http://198.19.0.1/", "http://239.1.1.1/"),
        *("http://255.255.255.255/", "http://[fc00::1]/", "http://[fe80::1]/", "http://[2001:db8::1]/"),
        *(
            "http://[2002:a00:1::]/",
            "http://[64:ff9b::192.168.0.1]/",
            "http://[2001::1]/",
            "http://[::10.0.0.1]/",
        ),
        *("http://wiki/", "http://db.internal/", "http://tv.local./"),
    ],
    "tunnel": [
        "https://x.ngrok-free.app/",
        "https://a.b.PINGGY.link./",
        "http://bore.pub:9/",
        "https://x.srv.us",
    ],
    "workspace": [
        "https://docs.google.com/x",
        "https://forms.gle/x",
        "https://doc-1-docs.googleusercontent.com/",
    ],
    "youtube": [
        "https://youtu.be/x",
        "https://m.youtube.com/",
        "https://youtube.de/",
        "https://www.youtube.com.br/",
    ],
    "allowed": [
        *("https://ngrok.com/", "https://pinggy.io/", "https://docs.srv.us/", "https://myyoutube.com/"),
        *(
            "https://youtube.a.example/",
            "https://local.example.org/",
            "http://9.9.9.9/",
            "http://172.32.0.1/",
        ),
        *("http://[2620:fe::fe]/", "http://[64:ff9b::9.9.9.9]/", "https://a.example/?to=me@b.example\\"),
    ],
}


def verdict(url, policy=None):
    try:
        check_url(url, policy)
    except ReadError as error:
        return error.failure.reason
    return "allowed"


@pytest.mark.parametrize("expected", VERDICTS)
def test_verdicts(expected):
    assert {url: verdict(url) for url in VERDICTS[expected]} == dict.fromkeys(VERDICTS[expected], expected)


@pytest.mark.parametrize(
    ("given", "canonical"),
    [
        (" HTTPS://A.Example:443/a/../b c#top\n", "https://a.example/b%20c"),
        ("https://straße.example?q=東", "https://xn--strae-oqa.example/?q=%E6%9D%B1"),
        ("http://011.011.011.011", "http://9.9.9.9/"),
        ("https://a.example/#/pricing", "https://a.example/#/pricing"),
    ],
)
def test_canonical_form(given, canonical):
    assert check_url(given) == canonical


def test_a_refusal_names_the_url_and_the_remedy():
    with pytest.raises(ReadError, match="allow_networks") as refused:
        check_url("http://198.18.0.7/")
    assert (refused.value.failure.url, refused.value.failure.status) == ("http://198.18.0.7/", "error")
    with pytest.raises(ReadError, match="https://"):
        check_url("a.example/page")


def test_every_spelling_of_an_address_gets_the_same_verdict():
    rng = random.Random(1)
    for _ in range(300):
        ip = IPv4Address(rng.choice([10, 127, 9, 192, 172, 100, 230]) << 24 | rng.getrandbits(24))
        spellings = [
            int(ip),
            hex(int(ip)),
            ".".join(f"0{octet:o}" for octet in ip.packed),
            f"{ip.packed[0]}.{int(ip) & 0xFFFFFF}",
            f"[::ffff:{ip}]",
            str(ip).replace(".", "。"),
        ]
        assert {verdict(f"http://{spelling}/") for spelling in spellings} == {verdict(f"http://{ip}/")}


def test_any_string_gets_a_verdict_and_the_canonical_form_is_stable():
    rng = random.Random(2)
    pieces = [*"/\\@:.[]#?%\t \x00。", "a", "example", "127", "0x", "%2e", "::", "東", "xn--", "//"]
    allowed = 0
    for _ in range(5000):
        url = rng.choice(["http://", "https:", "http://a."]) + "".join(
            rng.choices(pieces, k=rng.randrange(8))
        )
        if verdict(url) == "allowed":
            allowed += 1
            assert check_url(check_url(url)) == check_url(url)
    assert allowed > 100


def test_allow_networks_opens_only_its_ranges():
    intranet = Policy(allow_networks=["10.1.0.0/16"])
    assert verdict("http://10.1.2.3/", intranet) == "allowed"
    assert verdict("http://wiki.corp/", intranet) == "allowed"
    assert verdict("http://10.2.0.1/", intranet) == "private_address"
    assert verdict("http://localhost/", intranet) == "local_address"
    assert verdict("https://x.ngrok.io/", intranet) == "tunnel"


def test_domain_rules_cover_subdomains_and_denial_wins():
    policy = Policy(allow_domains=["*.A.example.", "bücher.example"], deny_domains="ads.a.example")
    assert verdict("https://a.example/", policy) == verdict("https://www.a.example./", policy) == "allowed"
    assert verdict("https://BÜCHER.example/", policy) == "allowed"
    for url in ("https://x.ads.a.example/", "https://aa.example/", "http://9.9.9.9/"):
        assert verdict(url, policy) == "domain_denied"


@pytest.mark.parametrize(
    "build",
    [
        lambda: Policy(allow_networks=["intranet"]),
        lambda: Policy(deny_domains=["https://a.example/x"]),
        lambda: Limits(timeout=0),
    ],
)
def test_bad_options_are_refused(build):
    with pytest.raises(ConfigError):
        build()
