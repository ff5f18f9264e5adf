"""What `kodama mcp` serves. Only `server.py` needs the MCP SDK, which is an optional extra."""
