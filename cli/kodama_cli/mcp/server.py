"""The MCP SDK's side: listing tools and answering calls."""

import json
from importlib.metadata import version
from typing import Any

from anyio import to_thread
from mcp import types
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from kodama.actions import READS
from kodama.texts import say
from kodama_cli.mcp.access import Access
from kodama_cli.mcp.table import Tool


class Server(MCPServer[Any]):
    """Its tools come from our table and not from the SDK's decorators, so that `invoke` alone validates them."""

    def __init__(self, access: Access) -> None:
        instructions = say(access.language, "mcp.instructions")
        # Given a level, the SDK would log each error's text, which can quote what the person wrote.
        super().__init__("kodama", instructions=instructions, version=version("kodama"), log_level=None)
        self._access = access

    async def list_tools(self) -> list[types.Tool]:
        return [self._listed(name, tool) for name, tool in self._access.offered.items()]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: object = None) -> types.CallToolResult:
        try:
            row = await to_thread.run_sync(self._access.call, name, arguments)
        except Exception as error:
            raise ToolError(self._access.error_text(error)) from None
        text = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], structured_content=row)

    def _listed(self, name: str, tool: Tool) -> types.Tool:
        return types.Tool(
            name=name,
            description=say(self._access.language, f"mcp.tool_{name}"),
            input_schema=tool.action.arguments.model_json_schema() | {"title": name, "additionalProperties": False},
            annotations=types.ToolAnnotations(
                read_only_hint=tool.action.risk is READS, destructive_hint=False, open_world_hint=False
            ),
        )
