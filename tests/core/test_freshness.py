from email.utils import formatdate

import pytest

from urlctx.cache.freshness import freshness_of

NOW = 1_800_000_000


def date(offset):
    return formatdate(NOW + offset, usegmt=True)


@pytest.mark.parametrize(
    ("headers", "fresh_for"),
    [
        ({}, 900),
        ({"cache-control": "public, Max-Age=60"}, 60),
        ({"cache-control": 'max-age="60", max-age=5'}, 60),
        ({"cache-control": "max-age=60, s-maxage=5", "expires": date(999)}, 5),
        ({"cache-control": "max-age=60", "age": "45"}, 15),
        ({"cache-control": "max-age=60", "date": date(-21)}, 40),
        ({"cache-control": "max-age=60", "date": date(500)}, 60),
        ({"cache-control": "max-age=" + "9" * 400}, 2**31),
        ({"cache-control": "max-age=soon"}, 0),
        ({"cache-control": "no-cache, max-age=60"}, 0),
        ({"cache-control": 'no-cache="set-cookie, private", max-age=60'}, 60),
        ({"expires": date(7300), "date": date(7200)}, 100),
        ({"expires": "0"}, 0),
        ({"cache-control": "max-age=60, private"}, None),
        ({"cache-control": "NO-STORE"}, None),
        ({"vary": "accept, *"}, None),
    ],
)
def test_lifetime(headers, fresh_for):
    freshness = freshness_of(headers, [], NOW)
    assert (freshness and freshness.expires - NOW) == fresh_for


def test_a_redirect_can_only_tighten_the_terms():
    page = {"cache-control": "max-age=5000"}
    assert freshness_of(page, [{"cache-control": "max-age=9000"}], NOW).expires == NOW + 5000
    assert freshness_of(page, [{}], NOW).expires == NOW + 900
    assert freshness_of(page, [{"cache-control": "max-age=10"}], NOW).expires == NOW + 10
    assert freshness_of(page, [{"cache-control": "no-store"}], NOW) is None


def test_how_long_a_stale_copy_may_stand_in():
    freshness = freshness_of({"cache-control": "max-age=10, stale-if-error=20"}, [], NOW)
    assert freshness.may_serve_stale(NOW + 29, None, None)
    assert not freshness.may_serve_stale(NOW + 31, None, None)
    assert freshness.may_serve_stale(NOW + 31, None, 100)
    assert not freshness.may_serve_stale(NOW + 11, None, 0)
    for strict in ("max-age=10, must-revalidate", "s-maxage=10"):
        assert not freshness_of({"cache-control": strict}, [], NOW).may_serve_stale(NOW + 11, None, 100)
