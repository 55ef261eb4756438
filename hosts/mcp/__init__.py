"""The MCP server, and the tools that it and the OpenClaw plugin offer."""
