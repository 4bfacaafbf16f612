"""Responses that are not the page are refused; pages that only resemble them are not."""

import pytest

import urlctx
from urlctx.errors import ReadError
from urlctx.extractors.base import Payload, Refresh
from urlctx.extractors.html import extract_html

URL = "https://harbour.example/page"
NAV = '<nav><a href="/">Home</a> <a href="/news">News</a></nav>'
FOOTER = "<footer><p>© Harbour Works</p></footer>"
SCRIPT = '<script src="/app.js"></script>'
LOGIN = (
    '<form><label>Email <input type="email"></label><label>Password <input type="password"></label></form>'
)
FLAG = '<script type="application/ld+json">{"@type": "NewsArticle", "isAccessibleForFree": false}</script>'
TEASER = "<h1>Port reopens</h1><p>The port reopened on Tuesday, three days after a storm closed it.</p>"
ARTICLE = "<h1>Port reopens</h1>" + "".join(
    f"<p>On day {day} the divers went down again, marked the wreckage and reported to the harbour master.</p>"
    for day in range(30)
)
MENUS = "".join(
    f'<div class="footer-links"><a href="/{name}">{name}</a></div>'
    for name in (
        "About us",
        "Careers",
        "Contact",
        "Privacy policy",
        "Terms",
        "Cookies",
        "Help",
        "Sitemap",
        "Press",
    )
)

NOT_THE_PAGE = {
    "bot_challenge": [
        "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>"
        + SCRIPT,
        "<h1>Checking your browser before accessing harbour.example</h1><p>This process is automatic.</p>",
        '<script src="https://ct.captcha-delivery.com/c.js"></script>'
        "<p>Please enable JS and disable any ad blocker</p>",
        "<title>Access Denied</title><p>You don't have permission to access this server.</p>"
        "<p>Reference #18.2d3f</p>",
        '<iframe src="/_Incapsula_Resource?CWUDNSAI=9"></iframe>',
        '<div id="px-captcha"></div><p>Press &amp; Hold to confirm you are a human.</p>',
        "<p>The requested URL was rejected. Please consult with your administrator.</p>",
        "<h1>Please wait while your request is being verified...</h1>",
        "<h1>Hold on</h1><p>We need to confirm you’re human before you go on.</p>",
        "<h1>Whoa there!</h1><p>Your request has been blocked due to a network policy.</p>",
        '<h4>Click the button below</h4><form action="/errors/validateCaptcha"><button>Go on</button></form>',
        '<script id="anubis_challenge">{}</script>' + "<p>This site is shielded from crawlers.</p>" * 40,
        '<h1>One last thing</h1><div class="g-recaptcha"></div>',
        "<title>安全验证</title><p>请完成安全验证后继续访问</p>",
    ],
    "needs_javascript": [
        f'<div id="root"></div>{SCRIPT}',
        f'<noscript>You need to enable JavaScript to run this app.</noscript><div id="app"></div>{SCRIPT}',
        f'{NAV}<div id="__next"></div>{FOOTER}{SCRIPT}',
        f"<main><p>Loading…</p></main>{SCRIPT}",
        f"<h1>Your browser is not supported</h1><p>Please upgrade to a modern browser.</p>{SCRIPT}",
        f"<p>If you are not redirected, <a href='/next'>click here</a>.</p>{SCRIPT}",
        '<div id="root"></div><div><p>We use cookies to improve your visit, to count our audience and show'
        f" you advertising that may be of interest to you, here and on other sites.</p></div>{SCRIPT}",
        "<h1>Please enable JavaScript.</h1><p>Something went wrong, but it is worth another try.</p>"
        + SCRIPT,
        f"<h1>About us</h1><p>Loading…</p>{SCRIPT}",
        f"{NAV}<main></main>{MENUS}{SCRIPT}",
    ],
    "paywall": [
        FLAG + TEASER,
        f'{FLAG}{TEASER}<div style="display:none">{ARTICLE}</div>{SCRIPT}',
        f'{TEASER}<div class="gate"><p>Subscribe now to continue reading.</p></div>',
        f"{TEASER}<h2>Create a free account to continue reading</h2>",
        f"{TEASER}<p>Subscribe to read the full interview.</p>",
        f"{TEASER}<h2>Unlock this article</h2>",
        f"{TEASER}<h2>Subscribers only</h2>",
        f"{TEASER}<p>この記事は有料会員限定です。</p>",
    ],
    "login_required": [
        f"<title>Sign in</title>{NAV}<h1>Sign in</h1>{LOGIN}<p>Forgot your password?</p>{FOOTER}",
        LOGIN,
        '<title>Log in</title><form><input type="email"><button>Next</button></form>',
        "<h1>Minutes</h1><p>This content is restricted to members. Please log in.</p>",
        "<p>You must be logged in to view this page.</p>",
    ],
    "empty": [
        "",
        "<title>Nothing</title><div> </div>",
        "<p hidden>Only hidden text.</p>",
        "<title>403 Forbidden</title><h1>403 Forbidden</h1><hr><center>nginx</center>",
        f"<title>Harbour</title>{NAV}<h1>Oops! That page can’t be found.</h1><p>Try a search.</p>{SCRIPT}",
        f"<title>Page not found | Harbour</title>{NAV}<h1>404</h1><p>It may have drifted off.</p>{FOOTER}",
        f"{NAV}<h1>お探しのページは見つかりませんでした</h1><p>削除された可能性があります。</p>{FOOTER}",
        "<title>Page not found - Harbour Works</title><h1>Harbour Works</h1><p>Try a search.</p>",
        "<title>Harbour</title><p>Error establishing a database connection</p>",
        "<title>Before you continue</title><p>We use cookies.</p><button>Accept all</button>",
    ],
}
PAGES = [
    "<p>Closed on Monday.</p>",
    f"{NAV}<p>Closed on Monday.</p>{FOOTER}{SCRIPT}",
    f"{NAV}<main><p>The office is closed on Monday for the regatta.</p></main>{MENUS}{SCRIPT}",
    f'<div id="root"><p>Closed on Monday.</p></div><noscript>Please enable JavaScript.</noscript>{SCRIPT}',
    "<title>Room 403</title><h1>403</h1><p>Closed on Monday.</p>",
    "<title>What 403 Forbidden means</title><h1>What 403 Forbidden means</h1><p>The server refuses.</p>",
    f"<title>404 Not Found</title><h1>404 Not Found</h1>{ARTICLE}",
    '<meta property="og:type" content="article"><h1>Access denied</h1><p>The port shut us out.</p>',
    f"<title>Port reopens</title>{TEASER}<div><h2>Something went wrong</h2></div>",
    f"<title>Port reopens</title><h2>We value your privacy</h2><p>We use cookies.</p>{TEASER}",
    f"{TEASER}<p>Subscribe now to keep reading and get access to the full archive.</p>",
    "<h1>About captchas</h1><p>A captcha is the puzzle that asks you to verify you are human.</p>",
    '<h1>Write to us</h1><form><textarea></textarea><div class="g-recaptcha"></div></form>',
    f"<header>{LOGIN}</header>{TEASER}",
    f"{TEASER}<p>Subscribe to our newsletter.</p>",
    f"{ARTICLE}<p>Checking your browser before accessing the site.</p>{LOGIN}",
    FLAG + ARTICLE,
    "<p>You have limited time to leave the port.</p>",
    '<meta property="og:type" content="article">'
    + ARTICLE[:1700].replace("</h1>", "</h1><p>Subscribers only</p>"),
    f"{NAV}<h1>Cookie policy</h1><p>We use cookies to remember your port.</p>{SCRIPT}",
    f"{NAV}<h1>Loading cargo</h1><p>The cranes of the port work from Monday to Friday.</p>{SCRIPT}",
    f"{NAV}<h1>How to enable JavaScript</h1><p>On Monday, open Settings and turn on JavaScript.</p>{SCRIPT}",
    f"{NAV}<h1>Prices</h1><p>Subscribe to access the full archive of the port.</p>",
    f"<div id='root'><p>Closed on Monday.</p></div><p>We use cookies.</p>{SCRIPT}",
    "<title>Tides (The harbour office's handbook)</title><h2>2 Tides</h2><ul>"
    + "".join(f"<li><a href='/{n}'>Tide {n}</a></li>" for n in range(9))
    + "</ul>",
    '<nav><a href="/a">Tide tables</a> <a href="/b">Charts</a></nav>',
]


def read(markup, mode="main"):
    return extract_html(Payload(body=markup.encode(), media_type="text/html", url=URL, mode=mode))


@pytest.mark.parametrize("mode", ["main", "full", "raw"])
@pytest.mark.parametrize(("reason", "markup"), [(r, m) for r, pages in NOT_THE_PAGE.items() for m in pages])
def test_stand_ins_are_refused(reason, markup, mode):
    if mode == "raw" and reason in ("needs_javascript", "empty"):
        assert read(markup, mode).text == markup
        return
    with pytest.raises(ReadError) as refused:
        read(markup, mode)
    assert refused.value.failure.reason == reason


@pytest.mark.parametrize("markup", PAGES, ids=range(len(PAGES)))
def test_lookalikes_are_pages(markup):
    assert any(word in read(markup).text for word in ("Monday", "403", "captcha", "Write", "port", "Tide"))


@pytest.mark.parametrize(("heading", "retryable"), [("Page not found", False), ("We’ll be back soon!", True)])
def test_an_error_page_is_named_with_whether_it_may_pass(heading, retryable):
    with pytest.raises(ReadError, match=heading) as refused:
        read(f"{NAV}<h1>{heading}</h1><p>Sorry for the trouble.</p>{FOOTER}")
    assert refused.value.failure.retryable == retryable


@pytest.mark.parametrize("content", ["0; url=/next", "3;URL='next'", "0,next", "30; url=/next"])
def test_a_refresh_is_raised_with_its_absolute_target(content):
    with pytest.raises(Refresh) as refresh:
        read(f'<meta http-equiv="Refresh" content="{content}"><p>Moved.</p>')
    assert refresh.value.target == "https://harbour.example/next"


@pytest.mark.parametrize(
    "head",
    [
        '<meta http-equiv="refresh" content="5">',
        '<meta http-equiv="refresh" content="0; url=/page#top">',
        '<meta http-equiv="refresh" content="30; url=/next">',
        '<meta http-equiv="refresh" content="0; url=javascript:go()">',
        '<noscript><meta http-equiv="refresh" content="0; url=/plain"></noscript>',
    ],
)
def test_other_refreshes_are_ignored(head):
    assert "day 29" in read(head + ARTICLE).text


@pytest.mark.parametrize("site", ["{}", NAV + "{}" + FOOTER + SCRIPT])
def test_prose_that_the_model_doubts_is_still_a_page(site):
    line = "A paragraph of ordinary prose, long enough to be taken for content."
    page = "<title>Notes</title>" + site.format(f"<p>{line}</p>" * 10)
    assert urlctx.extract(page, "https://a.example/notes", "text/html").text.count(line) == 10


IS_ARTICLE = '<meta property="og:type" content="article"><title>Port reopens</title>'
WALL = "<p>This article is for subscribers only.</p>"


def stories(badge=""):
    line = "<li><a href='/news/{0}'>Divers report from the north quay after storm number {0}</a></li>"
    return "<ul>" + "".join(line.format(number) + badge for number in range(40)) + "</ul>"


def test_links_to_other_stories_do_not_make_a_teaser_a_page():
    without_wall = read(f"{IS_ARTICLE}<main>{TEASER}{stories()}</main>").text
    assert "storm number 39" in without_wall
    with pytest.raises(ReadError) as refused:
        read(f"{IS_ARTICLE}<main>{TEASER}{WALL}{stories()}</main>")
    assert refused.value.failure.reason == "paywall"


def test_a_front_page_that_marks_its_paid_stories_is_a_page():
    page = f"{IS_ARTICLE}<main>{TEASER}{stories('<li>Nur für Abonnenten</li>')}</main>"
    assert "storm number 39" in read(page).text


def test_a_long_preview_ends_with_the_notice_of_its_wall():
    page = f"{IS_ARTICLE}{NAV}<article>{ARTICLE}</article><div class='subscribe-banner'>{WALL}</div>{MENUS}"
    assert read(page).text.endswith("harbour master.\n\nThis article is for subscribers only.")
