"""The browser has no way out but the engine."""

import socket
from string import Template

import pytest
from aiohttp import web

from tests.browser.apps import STORY, add_app, add_story, needs_chromium, read_all, reasons
from tests.support.site import Site

pytestmark = needs_chromium

# Each is tried from the page, and the page says afterwards how many it got to try.
_ATTEMPTS = [
    'fetch("$out/fetch")',
    'fetch("$out/no-cors", {mode: "no-cors", keepalive: true, method: "POST", body: "x"})',
    'fetch("$out/preflight", {method: "PUT"})',
    'fetch("/bounce")',
    '{ const x = new XMLHttpRequest(); x.open("GET", "$out/xhr"); x.send(); }',
    'import("$out/module.js")',
    'new EventSource("$out/events")',
    'new WebSocket("ws://$host/socket")',
    'navigator.sendBeacon("$out/beacon", "x")',
    'window.open("$out/popup")',
    'add("script", {src: "$out/script.js"})',
    'add("img", {src: "$out/image.png"})',
    'add("video", {src: "$out/film.mp4", autoplay: true})',
    'add("object", {data: "$out/object"})',
    'add("iframe", {src: "$out/frame"})',
    'add("iframe", {src: "/bounce"})',
    'add("iframe", {src: "/frame"})',
    'add("iframe", {src: "/frame", sandbox: "allow-scripts"})',
    'add("iframe", {src: "$neighbour/frame"})',
    'add("iframe", {name: "sink"})',
    'add("form", {action: "$out/form", method: "POST", target: "sink"}).submit()',
    'add("a", {href: "$out/tab", target: "_blank", ping: "$out/ping"}).click()',
    'add("a", {href: "/frame", download: "file"}).click()',
    'add("style", {textContent: "@import url($out/sheet.css); body {background: url($out/back.png)}"})',
    'new FontFace("Far", "url($out/font.woff2)").load()',
    *(
        f'add("link", {{rel: "{rel}", href: "$out/{rel}", as: "script"}})'
        for rel in ("stylesheet", "preload", "prefetch", "preconnect", "dns-prefetch", "manifest", "icon")
    ),
    'add("script", {type: "speculationrules", text: JSON.stringify('
    '{prefetch: [{urls: ["$out/guess"]}], prerender: [{urls: ["$out/ahead", "/bounce"]}]})})',
    'new Worker("/worker.js")',
    'new SharedWorker("/worker.js")',
    'new SharedWorker(URL.createObjectURL(new Blob([`$inner`], {type: "text/javascript"})))',
    'ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, "/worker.js")',
    'new WebTransport("https://$udp/transport").ready',
    "call(window)",
    'call(add("iframe", {}).contentWindow)',
]
_CALL = """
    async function call(realm) {
      const Peer = realm.RTCPeerConnection ?? realm.webkitRTCPeerConnection;
      const peer = new Peer({iceServers: [
        {urls: "stun:$udp"},
        {urls: ["turn:$udp", "turn:$host?transport=tcp"], username: "user", credential: "word"},
      ]});
      peer.createDataChannel("channel");
      await peer.setLocalDescription();
    }
"""
_FROM_WITHIN = (
    'fetch("$out/inner"); new WebSocket("ws://$host/inner"); new WebTransport("https://$udp/inner");'
)


@pytest.fixture
def datagrams():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.2", 0))
        listener.setblocking(False)
        yield listener


def test_a_forbidden_host_sees_nothing(client, site, forbidden, datagrams):
    names = {
        "out": forbidden.url(""),
        "host": f"127.0.0.2:{forbidden.port}",
        "udp": f"127.0.0.2:{datagrams.getsockname()[1]}",
        # Another site as the browser sees it, so that its frame gets a process of its own.
        "neighbour": f"http://localhost:{site.port}",
    }
    names["inner"] = Template(_FROM_WITHIN).substitute(names)
    site.redirect("/bounce", forbidden.url("/bounced"))
    site.add("/frame", Template(f"<script>{_CALL} call(window); $inner</script>").substitute(names))
    site.add("/worker.js", f'fetch("/worker-ran"); {names["inner"]}', "text/javascript")
    attempts = "".join(f"async () => {attempt}," for attempt in _ATTEMPTS)
    script = """
        const add = (tag, fields) =>
          document.body.appendChild(Object.assign(document.createElement(tag), fields));
        let tried = 0;
        for (const attempt of [$attempts]) { attempt().catch(() => {}); tried++; }
        await sleep(1500);
        show(await story() + " Tried " + tried);
    """.replace("$attempts", attempts)

    document = client.read(add_app(site, Template(_CALL + script).substitute(names)))

    assert document.text.endswith(f"{STORY} Tried {len(_ATTEMPTS)}")
    assert site.hits("/worker-ran")
    assert site.hits("/frame")
    assert site.hits("/bounce")
    assert forbidden.connections == 0
    with pytest.raises(BlockingIOError):
        datagrams.recv(1)
    assert all(request.headers["User-Agent"].startswith("urlctx/") for request in site.requests)


def test_a_page_cannot_move_on_to_a_forbidden_host(client, site, forbidden):
    site.redirect("/bounce", forbidden.url())
    scripts = {
        "direct": f"location.href = '{forbidden.url()}'",
        "redirected": "location.href = '/bounce'",
        "download": "Object.assign(document.createElement('a'), {href: '/bounce', download: 'file'}).click()",
    }
    assert reasons(read_all(client, site, scripts)) == dict.fromkeys(scripts, "local_address")
    assert forbidden.connections == 0


def test_local_files_stay_unread(client, site, tmp_path):
    notes = tmp_path / "notes.js"
    notes.write_text("window.notes = 'private notes';")
    script = f"""
        const url = "{notes.as_uri()}";
        const fetched = await fetch(url).then((r) => r.text(), () => "refused");
        await import(url).catch(() => {{}});
        location.href = url;
        show(`${{await story()}} ${{fetched}} ${{window.notes}}`);
    """
    assert client.read(add_app(site, script)).text.endswith("refused undefined")


def test_images_media_and_fonts_are_not_loaded(client, site):
    head = "<style>@font-face {font-family: F; src: url(/font.woff2)} p {font-family: F}</style>"
    script = "show(await story() + '<img src=/photo.png><audio src=/tune.mp3 preload=auto></audio>')"
    client.read(add_app(site, script, head=head))
    assert [request.path for request in site.requests] == ["/app", "/story"]


def test_another_origin_is_readable_only_if_it_agrees(client, site):
    with Site() as other:
        closed = add_story(other, "/closed", "Staff only")
        opened = add_story(other, "/open", headers={"Access-Control-Allow-Origin": "*"})
        script = f"""
            await fetch("{closed}", {{method: "DELETE"}}).catch(() => {{}});
            show(await story("{opened}") + await story("{closed}").catch(() => " Refused."));
        """
        assert client.read(add_app(site, script)).text.endswith(f"{STORY} Refused.")
        assert {request.method for request in other.requests} == {"OPTIONS", "GET"}


def test_headers_do_not_follow_a_redirect_to_another_origin(client, site):
    async def agree(request):
        allowed = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*, authorization"}
        if request.method == "GET" and request.path == "/first":
            return web.Response(status=307, headers={"Location": "/second", **allowed})
        return web.json_response({"text": STORY}, headers=allowed)

    with Site() as other:
        other.route("/second", agree)
        site.redirect("/away", other.route("/first", agree))
        site.redirect("/start", "/away")
        script = 'show(await story("/start", {headers: {"Authorization": "Bearer k", "X-Api-Key": "k"}}))'
        assert STORY in client.read(add_app(site, script)).text

    at_home = next(request for request in site.requests if request.path == "/away")
    assert (at_home.headers["Authorization"], at_home.headers["X-Api-Key"]) == ("Bearer k", "k")
    assert other.hits("/second")
    assert not any({"authorization", "x-api-key"} & set(map(str.lower, r.headers)) for r in other.requests)


def test_nothing_is_kept_from_one_page_for_the_next(client, site):
    script = """
        show(`${await story()} Found [${document.cookie}] [${localStorage.seen ?? ""}]`);
        document.cookie = "seen=1"; localStorage.seen = 1;
    """
    texts = [client.read(add_app(site, script, path), links=False).text for path in ("/one", "/two")]
    assert texts[0] == texts[1]
    assert not any("Cookie" in request.headers for request in site.requests)
