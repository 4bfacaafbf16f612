"""What a rendered page reads as, and when it is taken to be complete."""

import json

from aiohttp import web

import urlctx
from tests.browser.apps import (
    FRAME,
    LONG,
    STORY,
    add_app,
    add_story,
    after,
    needs_chromium,
    read_all,
    reasons,
    rendering_client,
    texts,
)

pytestmark = needs_chromium

_FRAMED = f"root.innerHTML = `{FRAME}<main></main>`; const main = root.lastChild;"


def test_an_app_that_fetches_its_text(client, site):
    url = add_app(site, "document.title = 'Island ferry'; show(await story())")
    document = client.read(url)
    assert (document.text, document.title, document.final_url) == (STORY, "Island ferry", url)
    assert document.timings.render > 0
    assert site.hits("/app") == 1


def test_late_text_is_waited_for(client, site):
    site.route("/slow", after(1.5))
    site.add("/worker.js", "fetch('/story').then((r) => r.json()).then(postMessage)", "text/javascript")
    site.add("/view.js", f"export const text = {json.dumps(STORY)}", "text/javascript")
    scripts = {
        "timer": f"{_FRAMED} await sleep(1500); show(await story(), main)",
        "slow answer": f"{_FRAMED} show(await story('/slow'), main)",
        "long timer": "root.textContent = 'Loading…'; await sleep(4000); show(await story())",
        "worker": "new Worker('/worker.js').onmessage = (event) => show(event.data.text)",
        "module": "show((await import('/view.js')).text)",
        "second try": "show(await story('/missing').catch(() => sleep(500).then(story)))",
    }
    for name, text in texts(read_all(client, site, scripts)).items():
        assert STORY in str(text), name


def test_pages_that_never_stop_are_read(client, site):
    site.add("/status", "{}", "application/json")
    scripts = {
        "poll": "show(await story()); setInterval(() => fetch('/status?at=' + Date.now()), 50)",
        "tight poll": "show(await story()); for (;;) { await fetch('/status'); await sleep(5) }",
        "clock": "show(await story());"
        "const clock = document.body.appendChild(document.createElement('nav'));"
        "setInterval(() => { clock.textContent = Date.now() }, 20)",
        "more on scroll": "show(await story()); document.body.append(Object.assign("
        "document.createElement('div'), {className: 'spinner'}))",
    }
    assert texts(read_all(client, site, scripts)) == dict.fromkeys(scripts, STORY)


def test_a_request_that_is_never_answered(site):
    site.route("/never", after(60))
    scripts = {
        "long poll": "show(await story()); fetch('/never')",
        "the content": f"{_FRAMED} show(await story('/never'), main)",
    }
    with rendering_client(limits=urlctx.Limits(timeout=6)) as impatient:
        assert reasons(read_all(impatient, site, scripts)) == {"long poll": "read", "the content": "timeout"}


def test_the_text_is_what_is_displayed(client, site):
    head = "<style>@media screen { .later { display: none } }</style>"
    script = """
        customElements.define("ferry-card", class extends HTMLElement {
          constructor() {
            super();
            this.attachShadow({mode: "closed"}).innerHTML =
              "<p>Before the slot.</p><slot></slot><p>After it.</p>";
          }
        });
        root.innerHTML = `<article><ferry-card><p>${await story()}</p>
          <p slot="none">Unslotted.</p></ferry-card>
          <p class="later">Something went wrong.</p><p id="last"></p></article>
          <form><input name="matches"><input name="closest"></form>`;
        last.textContent = "Fares <b>&amp; 요금 🚢";
        Array.prototype.join = () => "replaced";
    """
    text = client.read(add_app(site, script, head=head), mode="full").text
    assert text.split("\n\n")[:3] == ["Before the slot.", STORY, "After it."]
    assert "요금 🚢" in text
    assert "**" not in text
    assert "Unslotted" not in text
    assert "wrong" not in text


def test_a_large_page_comes_out_whole(client, site):
    script = (
        "root.innerHTML = Array.from({length: 3000}, (_, n) => `<p>${n} ${'섬🚢'.repeat(40)}</p>`).join('')"
    )
    text = client.read(add_app(site, script), mode="full").text
    assert text.split("\n\n") == [f"{n} {'섬🚢' * 40}" for n in range(3000)]


def test_final_url_is_where_the_page_ended(client, site):
    site.add("/guide/page", f"<article><p>{STORY} See <a href='fares'>the fares</a>.</p></article>")
    site.redirect("/old", "/guide/page")
    site.add("/fares.csv", "route,fare\nisland,4\n", "text/csv")
    results = read_all(
        client,
        site,
        {
            "moved": "location.replace('/old')",
            "pushed": "history.pushState(null, '', '/welcome'); show(await story())",
            "file": "location.href = '/fares.csv'",
        },
    )
    assert [result.final_url for result in results.values()] == [
        site.url(path) for path in ("/guide/page", "/welcome", "/fares.csv")
    ]
    assert site.url("/guide/fares") in results["moved"].text
    assert results["file"].media_type == "text/csv"


def test_a_route_selects_the_view_even_after_a_redirect(client, site):
    url = add_app(site, "show(`${await story()} View ${location.hash.slice(2)}.`)")
    document = client.read(site.redirect("/old", url) + "#/fares")
    assert document.text.endswith("View fares.")
    assert document.final_url == f"{url}#/fares"


def test_cookies_and_bodies_reach_the_site(client, site):
    async def echo(request):
        cookies = " ".join(sorted(request.cookies))
        return web.json_response({"text": f"{STORY} {cookies} {(await request.read()).hex()}"})

    site.route("/echo", echo)
    script = """
        document.cookie = "script=1";
        const body = new Uint8Array([0, 255, document.cookie.includes("page=1")]);
        show(await story("/echo", {method: "POST", body}));
    """
    url = add_app(site, script, headers={"Set-Cookie": "page=1"})
    start = site.redirect("/start", url, headers={"Set-Cookie": "hop=1"})
    assert client.read(start).text.endswith("hop page script 00ff01")


def test_a_page_without_its_content_is_a_failure(client, site, forbidden):
    site.add("/down", "busy", status=500)
    site.add("/secret", "who?", status=401)
    add_story(site, "/menu", "Departures, arrivals, fares and everything else about the harbour company")
    scripts = {
        "refused": f"{_FRAMED} show(await story('{forbidden.url()}'), main)",
        "not found": f"{_FRAMED} show(await story('/missing'), main)",
        "signed out": "show(await story('/secret'))",
        "long frame": f"root.innerHTML = `{LONG}`; await story('/down')",
        "apology": "show(await story('/menu') + await story('/missing').catch(() => '<p>Failed to load.'))",
        "socket": f"{_FRAMED} new WebSocket(location.origin.replace('http', 'ws'))",
        "spinner": f"{_FRAMED} main.innerHTML = '<div role=progressbar></div>'",
        "still loading": f"{_FRAMED} main.textContent = 'Loading the timetable…'",
        "blank": "",
        "crash screen": "show('Application error: a client-side exception has occurred.')",
        "moved to an error": "location.href = '/missing'",
        "reloads": "location.reload()",
    }
    results = read_all(client, site, scripts)
    assert reasons(results) == {
        "refused": "local_address",
        "not found": "http_status",
        "signed out": "login_required",
        "long frame": "http_status",
        "apology": "http_status",
        "socket": "needs_javascript",
        "spinner": "needs_javascript",
        "still loading": "needs_javascript",
        "blank": "needs_javascript",
        "crash screen": "empty",
        "moved to an error": "http_status",
        "reloads": "too_many_redirects",
    }
    assert results["long frame"].retryable
    assert site.url("/down") in results["long frame"].message


def test_a_side_request_that_fails_does_not_fail_the_page(client, site, forbidden):
    site.add("/me", "who?", status=401)
    aside = f"fetch('/me'); fetch('{forbidden.url('/track')}').catch(() => {{}});"
    scripts = {"from data": f"{aside} show(await story())", "long": f"{aside} root.innerHTML = `{LONG}`"}
    assert reasons(read_all(client, site, scripts)) == dict.fromkeys(scripts, "read")


def test_the_data_decides_whether_the_page_is_cached(client, site):
    terms = ["max-age=600", "no-store", "private", "max-age=0"]
    for number, directive in enumerate(terms):
        add_story(site, f"/story-{number}", headers={"Cache-Control": directive})
    scripts = {directive: f"show(await story('/story-{n}'))" for n, directive in enumerate(terms)}
    read_all(client, site, scripts)
    again = read_all(client, site, scripts)
    assert [document.source for document in again.values()] == ["cache", "live", "live", "live"]
