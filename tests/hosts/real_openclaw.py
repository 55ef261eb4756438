"""A real OpenClaw gateway in a scratch home, which talks only to stand-ins on loopback."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from stand_ins import ChatModel, Telegram

OWNER, STRANGER, GROUP = 1001, 2002, -100300


def _free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class OpenClaw:
    def __init__(self, home, workspace):
        self.home = home
        self.model = ChatModel()
        self.telegram = Telegram()
        self.config_path = home / ".openclaw" / "openclaw.json"
        self.env = {
            "HOME": str(home),
            "TMPDIR": str(home),
            "OPENCLAW_NO_AUTO_UPDATE": "1",
            "OPENCLAW_DISABLE_BONJOUR": "1",
            "DO_NOT_TRACK": "1",
            # Lets Node run under `ulimit -v`.
            "NODE_OPTIONS": "--disable-wasm-trap-handler",
        }
        self.config_path.parent.mkdir(parents=True, exist_ok=True)
        self.config_path.write_text(json.dumps(self._config(workspace), indent=2))

    def _config(self, workspace):
        model = {"id": "recorder", "name": "Recorder", "input": ["text"], "contextWindow": 200_000, "maxTokens": 1000}
        provider = {"baseUrl": f"{self.model.url}/v1", "apiKey": "none", "api": "openai-completions", "models": [model]}
        return {
            "update": {"checkOnStart": False},
            "telemetry": {"enabled": False},
            "discovery": {"mdns": {"mode": "off"}},
            "logging": {"file": str(self.home / "openclaw.log")},
            "gateway": {
                "mode": "local",
                "bind": "loopback",
                "port": _free_port(),
                "auth": {"mode": "token", "token": "only-for-this-test"},
                "controlUi": {"enabled": False},
            },
            "models": {"mode": "replace", "catalogRefresh": {"enabled": False}, "providers": {"local": provider}},
            "memory": {"search": {"provider": "none"}},
            "tools": {"profile": "coding", "toolSearch": False},
            "plugins": {"allow": ["telegram", "memory-core"]},
            "agents": {
                "defaults": {
                    "workspace": str(workspace),
                    "skipBootstrap": True,
                    "model": {"primary": "local/recorder"},
                    "heartbeat": {"every": "0m"},
                }
            },
            "commands": {"ownerAllowFrom": [f"telegram:{OWNER}"]},
            "channels": {
                "telegram": {
                    "botToken": "999:only-for-this-test",
                    "apiRoot": self.telegram.url,
                    "dmPolicy": "open",
                    "allowFrom": ["*"],
                    "groupPolicy": "open",
                    "groups": {"*": {"requireMention": False}},
                    "streaming": {"mode": "off"},
                }
            },
        }

    def configure(self, keys, value):
        config = holder = json.loads(self.config_path.read_text())
        *above, last = keys.split(".")
        for key in above:
            holder = holder.setdefault(key, {})
        holder[last] = value
        self.config_path.write_text(json.dumps(config))

    def run(self, *arguments):
        done = subprocess.run(
            ["openclaw", *arguments], env=os.environ | self.env, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def gateway(self):
        log = Path(self.home / "gateway.log")
        self.telegram.polled.clear()
        with log.open("a") as output:
            process = subprocess.Popen(
                ["nice", "openclaw", "gateway", "run"],
                env=os.environ | self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            assert self.telegram.polled.wait(90), log.read_text()
            yield
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(20)
            process.kill()

    def turn(self, sender, chat, text, calls=()):
        """Send a message, have the model make these tool calls, and return all that the model was last sent."""
        self.model.script = list(calls)
        self.telegram.say(sender, chat, text)
        return self.model.requests[-1]

    def close(self):
        self.model.close()
        self.telegram.close()
