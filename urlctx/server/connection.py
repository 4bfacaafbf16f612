"""One client's connection."""

import asyncio
import re

from aiohttp import web

_SECOND_USER_AGENT = re.compile(
    rb"\A([A-Z]+ \S+ HTTP/1\.1\r\n(?:[^\r\n]++\r\n)*?(?i:user-agent):[^\r\n]*+\r\n(?:[^\r\n]++\r\n)*?)"
    rb"(?i:user-agent):"
)
_LONGEST_HEAD = 4096


class Connection(web.RequestHandler):
    """aiohttp's HTTP, which also accepts google-genai 2.0 to 2.8: those send User-Agent twice."""

    def __init__(self, manager: web.Server) -> None:
        super().__init__(
            manager,
            loop=asyncio.get_running_loop(),
            access_log=None,  # type: ignore[arg-type]  # A key may be in the query.
            auto_decompress=False,
        )

    def data_received(self, data: bytes) -> None:
        """Rename the second header, which aiohttp would refuse. The length, and so the framing, stays."""
        if found := _SECOND_USER_AGENT.match(data, 0, _LONGEST_HEAD):
            data = found[1] + b"Also-Agent:" + data[found.end() :]
        super().data_received(data)
