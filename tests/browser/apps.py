"""Script-only pages for the loopback site, and the engine that renders them."""

import asyncio
import json

import pytest
from aiohttp import web

import urlctx
from tests.support.site import LOOPBACK
from urlctx.browser.installed import find_browser

STORY = (
    "The harbour ferry leaves the north quay every twenty minutes and crosses to the island in under "
    "half an hour. Bicycles travel free, and the last boat returns shortly before midnight."
)
FRAME = (
    "<h1>Ferry timetable</h1><p>Welcome to the timetable service of the harbour company. Choose a "
    "route below to see when its boats depart.</p>"
)
LONG = "".join(f"<p>Crossing {n} is described here at some length. {STORY}</p>" for n in range(12))

_HELPERS = """
const root = document.getElementById("root");
const show = (text, place = root) => { place.innerHTML = `<article><p>${text}</p></article>`; };
const story = (url = "/story", options) => fetch(url, options).then((r) => r.json()).then((d) => d.text);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
"""


def _missing():
    try:
        find_browser(True)
    except urlctx.ConfigError as error:
        return str(error)
    return ""


needs_chromium = pytest.mark.skipif(bool(_missing()), reason=_missing())


def add_story(site, path="/story", text=STORY, **options):
    return site.add(path, json.dumps({"text": text}), "application/json", **options)


def add_app(site, script, path="/app", head="", **options):
    """A shell that runs `script` as a module. The site also gets the story, at /story."""
    add_story(site)
    return site.add(
        path,
        f"<!doctype html><title>Ferries</title>{head}<noscript>You need to enable JavaScript.</noscript>"
        f'<div id="root"></div><script type="module">{_HELPERS}{script}</script>',
        **options,
    )


def rendering_client(**options):
    return urlctx.Client(**{"policy": LOOPBACK, "renderer": True, **options})


def failure_of(client, url):
    with pytest.raises(urlctx.ReadError) as caught:
        client.read(url)
    return caught.value.failure


def read_all(client, site, scripts):
    """Render an app for each named script, side by side, and return the results by name."""
    urls = [add_app(site, script, f"/app-{number}") for number, script in enumerate(scripts.values())]
    return dict(zip(scripts, client.read_many(urls), strict=True))


def reasons(results):
    return {name: getattr(result, "reason", "read") for name, result in results.items()}


def texts(results):
    return {name: getattr(result, "text", result) for name, result in results.items()}


def after(seconds, text=STORY):
    """A handler that is slow to give the story."""

    async def answer(request):
        await asyncio.sleep(seconds)
        return web.json_response({"text": text})

    return answer
