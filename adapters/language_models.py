"""Language models: one behind an OpenAI-compatible URL, or behind a command. Any failure is a `ServiceError`."""

import json
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from ..workspace.errors import ServiceError, SettingsError
from ..workspace.secrets import redact
from ..workspace.settings import Settings
from ..workspace.text import printable

MAX_REPLY_BYTES = 2_000_000
_LONGEST_PAUSE = 30
_REMEDIES = {
    401: "check MEMSEARCH_LLM_KEY",
    403: "check MEMSEARCH_LLM_KEY",
    404: "check llm_url and llm_model",
    413: "lower llm_max_chars",
    429: "it is limiting requests; try again later",
}


def _excerpt(text: str) -> str:
    return " ".join(printable(redact(text)).split())[-200:]


def _too_slow(timeout: float) -> ServiceError:
    return ServiceError(f"the language model gave no reply in {timeout:g} s; raise llm_timeout or try again later")


@dataclass(frozen=True)
class ChatEndpoint:
    """`url` is the base of the API, or its `/chat/completions` itself."""

    url: str
    model: str | None
    timeout: float
    key: str | None = field(default=None, repr=False)

    def reply(self, instructions: str, material: str) -> str:
        """The model's whole reply. A 429 that asks for a short pause is tried once more."""
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        request = {"messages": messages, **({"model": self.model} if self.model else {})}
        response, body = self._post(request)
        pause = response.headers.get("Retry-After", "")
        if response.status_code == 429 and pause.isdecimal() and int(pause) <= _LONGEST_PAUSE:
            time.sleep(int(pause))
            response, body = self._post(request)
        if not response.is_success:
            # The body is left out: servers quote the prompt, and errors end up in logs and notifications.
            remedy = _REMEDIES.get(response.status_code, "check llm_url, llm_model and the server's log")
            raise ServiceError(f"the language model answered HTTP {response.status_code}; {remedy}")
        return _content(body)

    def _post(self, request: Mapping[str, object]) -> tuple[httpx.Response, bytes]:
        deadline = time.monotonic() + self.timeout
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        body = b""
        try:
            url = httpx.URL(self.url)
            url = url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")
            # Text meant for a model on this machine must not travel through a proxy.
            remote = url.host not in ("localhost", "127.0.0.1", "::1")
            with httpx.stream(
                "POST", url, json=request, headers=headers, timeout=self.timeout, trust_env=remote
            ) as response:
                for piece in response.iter_bytes():
                    body += piece
                    if time.monotonic() > deadline:
                        raise _too_slow(self.timeout)
                    if len(body) > MAX_REPLY_BYTES:
                        raise ServiceError("the language model's reply is over 2 MB; check llm_url")
        except httpx.TimeoutException:
            raise _too_slow(self.timeout) from None
        except httpx.RemoteProtocolError:
            raise ServiceError("the language model's reply was cut off; try again later") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            cause = type(error).__name__
            raise ServiceError(f"the language model can't be reached ({cause}); check llm_url and its key") from None
        return response, body


def _content(body: bytes) -> str:
    try:
        choice = json.loads(body)["choices"][0]
        content, ending = choice["message"]["content"], choice.get("finish_reason")
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ServiceError("the language model's reply is not a chat completion; check llm_url") from None
    if ending == "length":
        raise ServiceError("the language model's reply was cut off at its token limit; lower llm_max_chars")
    if not isinstance(content, str) or ending == "content_filter":
        raise ServiceError("the language model declined to reply; try another llm_model")
    return content


@dataclass(frozen=True)
class ChatCommand:
    """A program that reads a prompt on stdin and prints its reply. `command` is split as a shell would."""

    command: str
    timeout: float
    env: Mapping[str, str] = field(repr=False)
    folder: Path

    def reply(self, instructions: str, material: str) -> str:
        with self._start() as process:
            try:
                reply, said = process.communicate(f"{instructions}\n\n{material}", self.timeout)
            except BaseException as error:
                # A wrapper script's children would otherwise run on, and hold the pipes open.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                if isinstance(error, subprocess.TimeoutExpired):
                    raise _too_slow(self.timeout) from None
                raise
        if process.returncode:
            cause = f" ({_excerpt(said)})" if said.strip() else ""
            raise ServiceError(f"llm_command failed with status {process.returncode}{cause}; try it by hand")
        return reply

    def _start(self) -> subprocess.Popen[str]:
        try:
            program, *arguments = shlex.split(self.command)
            return subprocess.Popen(
                [Path(program).expanduser() if program.startswith("~") else program, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self.folder,
                env=dict(self.env),
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except ValueError as error:
            raise SettingsError(f"llm_command is not a command line ({error}); correct it") from None
        except OSError as error:
            raise ServiceError(f"llm_command can't be run ({error.strerror}); give the program's full path") from None


def configured_model(settings: Settings, env: Mapping[str, str], root: Path) -> ChatEndpoint | ChatCommand | None:
    """The language model that the user set up, if any."""
    if settings.llm_url and settings.llm_command:
        raise SettingsError("llm_url and llm_command are both set; keep one")
    if settings.llm_url:
        key = env.get("MEMSEARCH_LLM_KEY", "").strip()
        return ChatEndpoint(settings.llm_url, settings.llm_model, settings.llm_timeout, key)
    return ChatCommand(settings.llm_command, settings.llm_timeout, env, root) if settings.llm_command else None
