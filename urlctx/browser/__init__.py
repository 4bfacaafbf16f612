"""Runs a page's scripts to get the text that they would show."""

from urlctx.browser.base import Load, Renderer, View

__all__ = ["Load", "Renderer", "View"]
