"""Offers the tools of `urlctx.agents` over the Model Context Protocol. Needs the `mcp` extra."""

from base64 import b64encode
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from urlctx.agents import TOOLS, Reply, Tools
from urlctx.engine import Engine
from urlctx.version import __version__

_LISTED_TOOLS = [
    types.Tool(
        name=tool["name"],
        description=tool["description"],
        input_schema=tool["parameters"],
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=True),
    )
    for tool in TOOLS
]
# mcp-server-fetch has this too: clients offer it to their users as a command.
_FETCH_PROMPT = types.Prompt(
    name="fetch",
    description="Put the content of a URL into the conversation.",
    arguments=[types.PromptArgument(name="url", description="The URL to read.", required=True)],
)
_PROMPT_TOKENS = 100_000


def create_server(engine: Engine) -> Server[Any]:
    """A server of the official SDK, for any of its transports. The engine stays the caller's to close."""
    tools = Tools(engine, images=True)

    async def list_tools(_: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=_LISTED_TOOLS)

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if all(tool.name != params.name for tool in _LISTED_TOOLS):
            raise MCPError(code=types.INVALID_PARAMS, message=f"Unknown tool: {params.name}")
        reply = await tools.call(params.name, params.arguments or {})
        return types.CallToolResult(content=_content(reply), is_error=reply.is_error)

    async def list_prompts(_: object, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_FETCH_PROMPT])

    async def get_prompt(_: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        url = (params.arguments or {}).get("url")
        if params.name != _FETCH_PROMPT.name or not url:
            raise MCPError(code=types.INVALID_PARAMS, message="The only prompt is fetch, which needs a url")
        reply = await tools.read_urls([url], max_tokens=_PROMPT_TOKENS)
        return types.GetPromptResult(
            messages=[types.PromptMessage(role="user", content=block) for block in _content(reply)]
        )

    return Server(
        "urlctx",
        version=__version__,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


async def serve_stdio(**engine_options: Any) -> None:
    """Serve one client on stdin and stdout until it leaves. Takes the keywords of `Engine`."""
    async with Engine(**engine_options) as engine, stdio_server() as (incoming, outgoing):
        server = create_server(engine)
        await server.run(incoming, outgoing, server.create_initialization_options())


def _content(reply: Reply) -> list[types.ContentBlock]:
    images = [
        types.ImageContent(type="image", data=b64encode(image.data).decode(), mime_type=image.media_type)
        for image in reply.images
    ]
    return [types.TextContent(type="text", text=str(reply)), *images]
