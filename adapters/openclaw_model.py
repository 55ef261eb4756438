"""OpenClaw's model, by `openclaw infer model run`: one completion, with no agent turn and no Gateway."""

import json
import re
from pathlib import Path
from urllib.parse import quote

from .agents import configured_agents
from .host_model import HostModel, json_objects
from .openclaw_config import config_value, read_config

# The command takes its prompt only as an argument. Node runs this first, and adds it inside the process.
_PROMPT_FROM_STDIN = """
import { readFileSync } from "node:fs";
if (process.argv.includes("infer") && !process.argv.includes("--prompt"))
  process.argv.push("--prompt", readFileSync(0, "utf8"));
"""
# A provider's variables start with its name, but for these.
_PREFIXES = {"google": "GEMINI|GOOGLE", "amazon": "AWS", "github": "COPILOT", "huggingface": "HF|HUGGINGFACE"}


class OpenClawModel(HostModel):
    title = "OpenClaw"
    program = "openclaw"
    login = "run `openclaw models status`, and log in or put the key in OpenClaw's .env"
    trial = "openclaw infer model run --prompt hello"

    def _login_patterns(self) -> list[str]:
        config = read_config(self.env)
        named = re.findall(r'(?:\$\{|")([A-Z][A-Z0-9_]+)[}"]', json.dumps(config.get("models")))
        providers = re.findall(r'"([a-z][a-z0-9]*)[\w-]*/', json.dumps(config.get("agents")))
        return [*named, *(rf"(?:{_PREFIXES.get(name, name.upper())})_\w+" for name in providers)]

    def _ask(self, instructions: str, material: str, scratch: Path) -> str:
        here = [agent.id for agent in configured_agents(self.env) if agent.workspace.resolve() == self.root.resolve()]
        arguments = ["infer", "model", "run", "--local", "--json", *(["--agent", here[0]] if here else [])]
        preload = f"--import=data:text/javascript,{quote(_PROMPT_FROM_STDIN)}"
        # OpenClaw may start itself anew with its arguments, which would show the prompt after all.
        env = {name: value for name, value in self.env.items() if name != "NODE_COMPILE_CACHE"}
        env |= {"OPENCLAW_NO_RESPAWN": "1", "NODE_OPTIONS": f"{env.get('NODE_OPTIONS', '')} {preload}"}
        done = self._run(arguments, f"{instructions}\n\n{material}", env, scratch)
        result = next((found for found in json_objects(done.stdout) if "ok" in found), {})
        outputs = result.get("outputs")
        text = config_value(outputs[0], "text") if outputs and isinstance(outputs, list) else None
        if done.returncode or not isinstance(text, str):
            raise self._failure(done, result.get("error"))
        return text
