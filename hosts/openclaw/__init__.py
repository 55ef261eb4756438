"""OpenClaw: its settings, our plugin, and what the plugin asks for."""
