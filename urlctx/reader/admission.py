"""Everything that can refuse a URL without asking its site, for live hops and cached ones alike."""

import asyncio
import logging
from pathlib import Path

from urlctx.cache.entry import Entry
from urlctx.document import Document
from urlctx.errors import ConfigError
from urlctx.options import Policy
from urlctx.safety import Blocklist, Moderator, check_rating, moderate
from urlctx.text_files import lines_of
from urlctx.urls.addresses import check_address
from urlctx.urls.check import check_domain, check_host
from urlctx.urls.parse import Url, parse_url

log = logging.getLogger("urlctx")


class Admission:
    def __init__(self, policy: Policy, moderator: Moderator | None) -> None:
        self._policy = policy
        self._moderator = moderator
        self._blocklist: Blocklist | None = None
        self._loading: asyncio.Future[Blocklist] | None = None

    async def ready(self) -> None:
        """Load the blocklists, once."""
        if self._policy.blocklists and self._blocklist is None:
            self._loading = self._loading or asyncio.ensure_future(asyncio.to_thread(self._load_blocklists))
            self._blocklist = await asyncio.shield(self._loading)

    def check_rules(self, url: Url, within: Policy | None) -> None:
        check_host(url, self._policy)
        if within:
            check_domain(url, within)
        if self._blocklist:
            self._blocklist.check(url)

    def check_history(self, entry: Entry, within: Policy | None) -> None:
        """A cached document may have been fetched under another policy."""
        for href, addresses in entry.hops:
            url = parse_url(href)
            self.check_rules(url, within)
            for address in addresses:
                check_address(address, self._policy, url.host)

    async def moderate_url(self, href: str) -> None:
        if self._moderator:
            await moderate(self._moderator, href, None)

    async def moderate_document(self, document: Document) -> None:
        check_rating(document.metadata.rating)
        if self._moderator:
            await moderate(self._moderator, document.final_url, document)

    def _load_blocklists(self) -> Blocklist:
        blocklist = Blocklist()
        for path in self._policy.blocklists:
            try:
                unread = blocklist.add(lines_of(Path(path)))
            except OSError as error:
                raise ConfigError(f"the blocklist {path} cannot be read: {error.strerror}") from error
            if unread:
                log.warning(
                    "%d lines of %s hold no host or URL; the first is line %d", len(unread), path, unread[0]
                )
        return blocklist
