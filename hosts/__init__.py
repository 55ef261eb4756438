"""What calls us (MCP, hooks, the OpenClaw plugin), and what sets those up and checks them."""
