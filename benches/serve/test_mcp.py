"""`bugsift mcp`, with the protocol's official Python client."""

import asyncio

import pytest
from harness import Bugsift
from mcp import Client, StdioServerParameters
from mcp.types import TextContent


async def call(client: Client, tool: str, **arguments: object) -> str:
    result = await client.call_tool(tool, arguments)
    [content] = result.content
    assert isinstance(content, TextContent)
    return f"error: {content.text}" if result.is_error else content.text


async def converse(bugsift: Bugsift, mode: str) -> None:
    program = StdioServerParameters(
        command=str(bugsift.binary),
        args=["mcp", "--repo", "shop", "--store", "store"],
        cwd=bugsift.folder,
        env=bugsift.env,
    )
    async with Client(program, mode=mode, read_timeout_seconds=60) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "locate",
            "duplicates",
            "similar_words",
        ]

        files = await call(client, "locate", title="Wrong total of prices", top=1)
        assert (
            files.startswith("cart.py ") and "total:1-2" in files and len(files) < 400
        )
        reports = await call(client, "duplicates", title="Token expires", top=1)
        assert '[open] "Sign-in token expires" https://bugs.example/2' in reports
        words = await call(client, "similar_words", word="folders")
        assert "directory" in words.split()

        assert (await call(client, "locate", title=" ")).startswith("error: ")
        assert "1 to 100" in await call(client, "duplicates", title="a", top=1000)
        assert "`path`" in await call(client, "locate", title="a", path="elsewhere")

        bugsift.store("store", [{"id": "9", "title": "Coupon is redeemed twice"}])
        assert "redeemed twice" in await call(client, "duplicates", title="coupon")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_official_client_can_use_every_tool(bugsift: Bugsift, mode: str) -> None:
    asyncio.run(converse(bugsift, mode))
