"""`urlctx mcp`, through the official client."""

import base64
import io
import os
import re
import sys

import PIL.Image
import pytest

mcp = pytest.importorskip("mcp")

PAGE = "<title>Rules</title><article>{}</article>".format(
    "".join(f"<p>Rule {n}: keep the deck clear of ropes and crates, 갑판 정리.</p>" for n in range(300))
)


def connect(**options):
    arguments = ["-m", "urlctx", "mcp", "--allow-network", "127.0.0.1/32"]
    return mcp.Client(
        mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ)), **options
    )


@pytest.mark.parametrize("handshake", ["auto", "legacy"])
async def test_reading_and_paging(site, handshake):
    url = site.add("/rules", PAGE, headers={"Cache-Control": "no-store"})
    async with connect(mode=handshake) as client:

        async def text_of(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error
            return result.content[0].text

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools["fetch"].input_schema["properties"]) == ["url", "max_length", "start_index", "raw"]
        assert tools["read_urls"].annotations.read_only_hint

        assert "Rule 217:" in await text_of("read_urls", urls=[url], query="rule 217", max_tokens=300)
        assert "start_index of 5000" in await text_of("fetch", url=url)
        assert "<title>Rules" in await text_of("fetch", url=url, raw=True)
        assert "Rule 299:" in (await client.get_prompt("fetch", {"url": url})).messages[0].content.text

        pages = [await text_of("read_urls", urls=[url], max_tokens=2000)]
        site.add("/rules", status=404)
        while cursor := re.search(r'cursor="(\w+)"', pages[-1]):
            pages.append(await text_of("read_urls", urls=[url], max_tokens=2000, cursor=cursor[1]))
        assert re.findall(r"Rule (\d+):", "".join(pages)) == [str(n) for n in range(300)]
        assert "Rule 100:" in await text_of("fetch", url=url, start_index=5000)


async def test_images_and_failures(site, forbidden):
    file = io.BytesIO()
    PIL.Image.new("RGB", (64, 48), "teal").save(file, "PNG")
    picture = site.add("/chart.png", file.getvalue(), "image/png")
    async with connect() as client:
        for tool, arguments in (("read_urls", {"urls": [picture]}), ("fetch", {"url": picture})):
            _, image = (await client.call_tool(tool, arguments)).content
            with PIL.Image.open(io.BytesIO(base64.b64decode(image.data))) as shown:
                assert (shown.size, shown.get_format_mimetype()) == ((64, 48), image.mime_type)

        refused = await client.call_tool("fetch", {"url": forbidden.url()})
        assert refused.is_error
        assert "local_address; a retry will not help" in refused.content[0].text
        assert (await client.call_tool("read_urls", {})).is_error
        with pytest.raises(mcp.MCPError, match="Unknown tool"):
            await client.call_tool("search", {})
    assert forbidden.connections == 0
