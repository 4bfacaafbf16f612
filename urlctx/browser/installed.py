"""Finds the browser without importing or starting anything."""

from importlib.util import find_spec
from shutil import which

from urlctx.browser.base import Renderer
from urlctx.errors import ConfigError

_USUAL_PLACES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


def check_renderer(renderer: object) -> None:
    """Raise `ConfigError` unless `renderer` is off, a `Renderer`, or a browser that is installed."""
    if renderer and not isinstance(renderer, Renderer):
        find_browser(renderer)


def find_browser(wanted: object) -> str:
    """The executable for True, "chromium" or a path. Raises `ConfigError`, saying what to install."""
    if not (wanted is True or isinstance(wanted, str)):
        raise ConfigError(f'renderer takes True, "chromium", a path as a str or a Renderer, not {wanted!r}')
    if find_spec("playwright") is None:
        raise ConfigError("rendering needs an extra: pip install 'urlctx[browser]'")
    places = _USUAL_PLACES if wanted is True or wanted == "chromium" else (wanted,)
    if found := next(filter(None, map(which, places)), None):
        return found
    raise ConfigError(
        f"rendering needs Chromium, and {places[0]} was not found: install it (on Debian, "
        "apt install chromium) or pass its path as renderer"
    )
