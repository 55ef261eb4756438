"""Claude Code's model, by `claude --print`."""

from pathlib import Path

from .host_model import HostModel, json_objects

# Not --bare, which also leaves a subscription's login unread.
_ALONE = ("--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence")
_VARIABLES = {
    # Even with no tools, `@path` in a note would attach that file.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": r"AWS_\w+",
    "CLAUDE_CODE_USE_VERTEX": r"CLOUD_ML_REGION|VERTEX_REGION_\w+|GCLOUD_PROJECT|GOOGLE_(?:CLOUD|APPLICATION)_\w+",
    "CLAUDE_CODE_USE_FOUNDRY": r"AZURE_\w+",
}


class ClaudeCodeModel(HostModel):
    title = "Claude Code"
    program = "claude"
    login = "run `claude auth login`"
    trial = "claude --safe-mode --print hello"

    def _login_patterns(self) -> list[str]:
        clouds = [pattern for switch, pattern in _CLOUDS.items() if self.env.get(switch)]
        return [r"ANTHROPIC_\w+|CLAUDE_CODE_(?:OAUTH_TOKEN|USE_\w+|SKIP_\w+_AUTH|CLIENT_\w+)", *clouds]

    def _ask(self, instructions: str, material: str, scratch: Path) -> str:
        (scratch / "instructions").write_text(instructions, encoding="utf-8")
        arguments = ["--print", *_ALONE, "--system-prompt-file", "instructions", "--output-format", "stream-json"]
        # With CLAUDECODE set, as in the agent's own shell, some versions refuse to start.
        env = {name: value for name, value in self.env.items() if name != "CLAUDECODE"} | _VARIABLES
        # The shape of plain `json` hangs on the user's `verbose` setting, and the stream's does not.
        done = self._run([*arguments, "--verbose"], material, env, scratch)
        result = next((event for event in json_objects(done.stdout) if event.get("type") == "result"), {})
        if done.returncode or result.get("is_error") or not isinstance(result.get("result"), str):
            raise self._failure(done, result.get("result"))
        return result["result"]
