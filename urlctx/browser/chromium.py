"""The system's Chromium: started on first use, cut off from the network, and replaced if it dies."""

import asyncio
import os
from collections.abc import AsyncGenerator, Awaitable
from contextlib import AsyncExitStack, aclosing
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from urlctx.browser.base import Load, View
from urlctx.browser.installed import find_browser
from urlctx.deadline import Deadline
from urlctx.document import Reason
from urlctx.errors import ConfigError, refusal
from urlctx.fetch.visit import Download

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext

MAX_PAGES = 4
_LAUNCH_SECONDS = 60
_CLOSE_SECONDS = 10

# A request that we do not answer ourselves has nowhere to go, whatever makes it.
_FLAGS = (
    # No name resolves, and no address either. With the older ~NOTFOUND, the resolver still probes for IPv6.
    "--host-resolver-rules=MAP * ^NOTFOUND",
    # Nor does this proxy. It takes what would bypass the resolver, and switches off QUIC.
    "--proxy-server=http://nowhere.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    # prepare.js takes WebRTC away, and these keep it to the proxy should a page get it back. The browser
    # and its headless shell spell the switch differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=1024",
    "--disable-gpu",
)
# Playwright lifts these protections for the sake of tests.
_UNWANTED_FLAGS = (
    "--disable-popup-blocking",
    "--disable-ipc-flooding-protection",
    "--enable-unsafe-swiftshader",
)
# The rest of the environment may hold keys, which a process that runs strangers' code should not have.
_KEPT_VARIABLES = ("PATH", "HOME", "LANG", "TZ", "TMPDIR", "TEMP", "SYSTEMROOT", "LD_LIBRARY_PATH")


class Chromium:
    """A `Renderer` that gives each page a fresh context. `wanted` is True, "chromium" or a path."""

    def __init__(self, wanted: bool | str, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._executable = find_browser(wanted)
        self._places = asyncio.Semaphore(MAX_PAGES)
        self._launch: asyncio.Task[Browser] | None = None
        self._broken: Browser | None = None
        self._running = AsyncExitStack()
        self._closing: set[asyncio.Task[None]] = set()

    async def render(self, page: Download, load: Load, deadline: Deadline, /) -> AsyncGenerator[View, None]:
        """Yield what the page shows each time it comes to rest."""
        await deadline.acquire(self._places)
        try:
            with deadline.paused():
                browser = await self._browser()
        except BaseException:
            self._places.release()
            raise
        from playwright.async_api import Error

        from urlctx.browser.tab import views_of

        # A task, so that a context whose reader has left in the meantime is still closed.
        opening = asyncio.create_task(self._open_context(browser))
        try:
            context = await asyncio.shield(opening)
            async with aclosing(views_of(context, page, load, deadline, self._max_bytes)) as views:
                async for view in views:
                    yield view
        except Error as error:
            raise refusal(Reason.UNREADABLE, "the browser stopped on this page", retryable=True) from error
        finally:
            closing = asyncio.create_task(self._close_context(browser, opening))
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)

    async def aclose(self) -> None:
        """Stop the browser, if it was ever started."""
        launch, self._launch = self._launch, None
        await asyncio.gather(*filter(None, [launch]), *self._closing, return_exceptions=True)
        await self._running.aclose()

    async def _browser(self) -> "Browser":
        launch = self._launch
        if launch is None or (launch.done() and (launch.exception() or not self._works(launch.result()))):
            launch = self._launch = asyncio.create_task(self._start())
        return await asyncio.shield(launch)

    def _works(self, browser: "Browser") -> bool:
        return browser.is_connected() and browser is not self._broken

    async def _start(self) -> "Browser":
        await self._running.aclose()
        await asyncio.to_thread(import_module, "urlctx.browser.tab")
        from playwright.async_api import Error, async_playwright

        scratch = self._running.enter_context(TemporaryDirectory("-urlctx", ignore_cleanup_errors=True))
        # Leaving this stops Playwright's driver, which first closes its browser or kills it.
        playwright = await self._running.enter_async_context(async_playwright())
        kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        try:
            return await playwright.chromium.launch(
                executable_path=self._executable,
                args=_FLAGS,
                ignore_default_args=_UNWANTED_FLAGS,
                chromium_sandbox=not _is_root(),
                env={**kept, "XDG_CONFIG_HOME": scratch, "XDG_CACHE_HOME": scratch, "XDG_DATA_HOME": scratch},
                timeout=_LAUNCH_SECONDS * 1000,
                # Ctrl-C is the host's to handle, and it may want to finish its reads.
                handle_sigint=False,
            )
        except Error as error:
            raise ConfigError(f"{self._executable} did not start: {_launch_fault(error.message)}") from error

    async def _open_context(self, browser: "Browser") -> "BrowserContext":
        from playwright.async_api import Error

        async def open_in(browser: "Browser") -> "BrowserContext":
            return await browser.new_context(accept_downloads=False, service_workers="block")

        try:
            return await open_in(browser)
        except Error:
            # Playwright learns of a death a moment late, and this page has not run, so it is not to blame.
            self._broken = browser
            return await open_in(await self._browser())

    async def _close_context(self, browser: "Browser", opening: "Awaitable[BrowserContext]") -> None:
        """The place is given up only when the page's processes are gone."""
        from playwright.async_api import Error

        try:
            async with asyncio.timeout(_CLOSE_SECONDS):
                await (await opening).close()
        except (Error, ConfigError, TimeoutError):
            # A browser that cannot open or close a context is past use, whatever it says of itself.
            self._broken = browser
        finally:
            self._places.release()


def _is_root() -> bool:
    """Chromium refuses to start its sandbox as root."""
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _launch_fault(log: str) -> str:
    if "sandboxing failed" in log.lower() or "no usable sandbox" in log.lower():
        return "it has no sandbox; allow user namespaces or install one (on Debian, chromium-sandbox)"
    return log.partition("\n")[0]
