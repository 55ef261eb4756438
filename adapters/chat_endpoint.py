"""A language model behind an OpenAI-compatible URL. Ollama is asked by its own API, which can size the context."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..workspace.errors import ServiceError
from .model_programs import MAX_REPLY_BYTES, too_slow
from .openclaw_config import config_value

if TYPE_CHECKING:
    import httpx

_LONGEST_PAUSE = 30
_REMEDIES = {
    400: "check llm_model, or lower llm_max_chars if the model's context is small",
    401: "check MEMSEARCH_LLM_KEY",
    403: "check MEMSEARCH_LLM_KEY",
    404: "check llm_url and llm_model",
    413: "lower llm_max_chars",
    429: "it is limiting requests; try again later",
}
# How servers answer a request for JSON that they can't meet.
_REFUSALS = (400, 415, 422, 500, 501)
# Tokenizers cut ASCII into such pieces before they merge letters, so nearly each is a token or more.
_PIECE = re.compile(r"[^\w\s]?[A-Za-z_]+|\d{1,3}|[^\w\s]+")
# No context is smaller. A lower count leaves out what the server had cached, or is made up.
_LEAST_CONTEXT = 1000
_REPLY_TOKENS = 6000
_CONTEXT_STEP = 8192


def _context_for(prompt: str) -> int:
    """Tokens enough for the prompt and a reply. Ollama loads the model anew for each size, hence the steps."""
    return ((len(prompt.encode()) // 2 + _REPLY_TOKENS) // _CONTEXT_STEP + 1) * _CONTEXT_STEP


def _fewest_tokens(prompt: str) -> float:
    """Fewer than any model's tokenizer makes of it."""
    words = prompt.split()
    return 0.9 * sum(len(_PIECE.findall(word)) if word.isascii() else len(word.encode()) // 10 or 1 for word in words)


def _check_all_was_read(prompt: str, tokens: object) -> None:
    """A plan made from part of the brief would settle notes that the model never saw."""
    if isinstance(tokens, int) and _LEAST_CONTEXT <= tokens < _fewest_tokens(prompt):
        raise ServiceError(
            f"the language model read only {tokens:,} tokens of the brief, so its server cut the rest; "
            "give the model a longer context, or lower llm_max_chars"
        )


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _text(content: object) -> str | None:
    """Some servers give a list of parts, with the model's reasoning among them."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else None
    spoken = [part for part in content if config_value(part, "type") in (None, "text", "output_text")]
    texts = [part if isinstance(part, str) else config_value(part, "text") for part in spoken]
    return "".join(text for text in texts if isinstance(text, str)) or None


def _content(body: bytes, prompt: str) -> str:
    """The text of a chat completion, in OpenAI's shape or in Ollama's."""
    reply = _parsed(body)
    try:
        choice = reply["choices"][0] if "choices" in reply else reply
        content, ending = choice["message"]["content"], choice.get("finish_reason") or choice.get("done_reason")
    except (LookupError, TypeError):
        raise ServiceError("the language model's reply is not a chat completion; check llm_url") from None
    _check_all_was_read(prompt, config_value(reply, "usage", "prompt_tokens") or reply.get("prompt_eval_count"))
    if ending == "length":
        raise ServiceError("the language model's reply was cut off at its token limit; lower llm_max_chars")
    if (text := _text(content)) is None or ending == "content_filter":
        raise ServiceError("the language model declined to reply; try another llm_model")
    return text


@dataclass
class ChatEndpoint:
    """`url` is the base of the API, or its `/chat/completions` itself."""

    url: str
    model: str | None
    timeout: float
    key: str | None = field(default=None, repr=False)
    _gives_json: bool = True
    _context: int = 0

    @property
    def destination(self) -> str:
        """The host alone, since the rest of a URL may hold a credential."""
        return f"the model at {re.split('[/?#]', self.url.partition('://')[2])[0].rpartition('@')[2]}"

    def reply(self, instructions: str, material: str) -> str:
        """The model's whole reply. It is asked again after a short pause on a 429, or if JSON was refused."""
        response, body = self._ask(instructions, material)
        pause = response.headers.get("Retry-After", "")
        if response.status_code == 429 and pause.isdecimal() and int(pause) <= _LONGEST_PAUSE:
            time.sleep(int(pause))
            response, body = self._ask(instructions, material)
        if response.status_code in _REFUSALS and self._gives_json:
            self._gives_json = False
            return self.reply(instructions, material)
        if not response.is_success:
            # The body is left out: servers quote the prompt, and errors end up in logs and notifications.
            remedy = _REMEDIES.get(response.status_code, "check llm_url, llm_model and the server's log")
            raise ServiceError(f"the language model answered HTTP {response.status_code}; {remedy}")
        return _content(body, f"{instructions}\n{material}")

    @cached_property
    def _is_ollama(self) -> bool:
        try:
            response, body = self._send("/api/version", None)
        except ServiceError:
            return False
        return response.is_success and isinstance(config_value(_parsed(body), "version"), str)

    def _ask(self, instructions: str, material: str) -> tuple[httpx.Response, bytes]:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        request = {"messages": messages, **({"model": self.model} if self.model else {})}
        if self._is_ollama:
            # Its /v1 ignores num_ctx, and cuts a prompt to the default context without an error.
            self._context = max(self._context, _context_for(instructions + material))
            whole = {"stream": False, "truncate": False, "shift": False, "options": {"num_ctx": self._context}}
            response, body = self._send("/api/chat", request | whole | ({"format": "json"} if self._gives_json else {}))
            # Other servers tell their version there too.
            if response.status_code not in (404, 405):
                return response, body
        as_json = {"response_format": {"type": "json_object"}} if self._gives_json else {}
        return self._send("/chat/completions", request | as_json)

    def _send(self, path: str, request: Mapping[str, object] | None) -> tuple[httpx.Response, bytes]:
        """POST the request, or with None, GET. Ollama's `/api` stands beside `/v1`."""
        import httpx

        deadline = time.monotonic() + self.timeout
        headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        body = b""
        try:
            url = httpx.URL(self.url)
            base = url.path.rstrip("/").removesuffix("/chat/completions")
            url = url.copy_with(path=(base.removesuffix("/v1") if path.startswith("/api/") else base) + path)
            # Text meant for a model on this machine must not travel through a proxy.
            remote = url.host not in ("localhost", "127.0.0.1", "::1")
            with httpx.stream(
                "POST" if request else "GET", url, json=request, headers=headers, timeout=self.timeout, trust_env=remote
            ) as response:
                for piece in response.iter_bytes():
                    body += piece
                    if time.monotonic() > deadline:
                        raise too_slow(self.timeout)
                    if len(body) > MAX_REPLY_BYTES:
                        raise ServiceError("the language model's reply is over 2 MB; check llm_url")
        except httpx.TimeoutException:
            raise too_slow(self.timeout) from None
        except httpx.RemoteProtocolError:
            raise ServiceError("the language model's reply was cut off; try again later") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            cause = type(error).__name__
            raise ServiceError(f"the language model can't be reached ({cause}); check llm_url and its key") from None
        return response, body
