"""`read_urls` and `fetch` as tools for any agent framework."""

from urlctx.agents.arguments import TOOLS
from urlctx.agents.reply import Reply
from urlctx.agents.tools import BlockingTools, Tools

__all__ = ["TOOLS", "BlockingTools", "Reply", "Tools"]
