"""A real loopback HTTP server on its own thread, for blocking tests, async tests and child processes."""

import asyncio
import threading

from aiohttp import web

from urlctx.options import Policy

LOOPBACK = Policy(allow_networks=["127.0.0.1/32"])


class Site:
    """`site.add("/a", "<p>…")` and `site.route("/b", handler)` each return the absolute URL."""

    def __init__(self, host="127.0.0.1", ssl=None):
        self.host = host
        self.requests = []
        self.connections = 0
        self._ssl = ssl
        self._handlers = {}
        self._started = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()))

    def url(self, path="/"):
        return f"{'https' if self._ssl else 'http'}://{self.host}:{self.port}{path}"

    def route(self, path, handler):
        self._handlers[path] = handler
        return self.url(path)

    def add(self, path, body="", content_type="text/html; charset=utf-8", status=200, headers=None):
        data = body.encode() if isinstance(body, str) else body
        fields = {"Content-Type": content_type, **(headers or {})}

        async def respond(request):
            return web.Response(body=data, status=status, headers=fields)

        return self.route(path, respond)

    def redirect(self, path, target, status=302, headers=None):
        return self.add(path, status=status, headers={"Location": target, **(headers or {})})

    def hits(self, path):
        return sum(request.path == path for request in self.requests)

    def __enter__(self):
        self._thread.start()
        assert self._started.wait(10)
        return self

    def __exit__(self, *error):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _dispatch(self, request):
        self.requests.append(request)
        handler = self._handlers.get(request.path)
        return await handler(request) if handler else web.Response(status=404, text="no such page")

    async def _serve(self):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        http = web.Server(self._dispatch, handler_cancellation=True, access_log=None)

        def accept():
            self.connections += 1
            return http()

        listener = await self._loop.create_server(accept, self.host, 0, ssl=self._ssl, backlog=512)
        self.port = listener.sockets[0].getsockname()[1]
        self._started.set()
        await self._stop.wait()
        listener.close()
        for connection in http.connections:
            if connection.transport:
                connection.transport.abort()
        await http.shutdown(0.1)
