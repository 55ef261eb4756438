"""Invented chats in the forms of ChatGPT's and Claude's exports. A text that opens with `> ` is the agent's."""

import json
from datetime import datetime, timedelta
from zipfile import ZIP_DEFLATED, ZipFile


def _timed(day, texts):
    start = datetime.fromisoformat(f"{day}T12:00:00Z")
    return [(text[:2] == "> ", text.removeprefix("> "), start + timedelta(minutes=n)) for n, text in enumerate(texts)]


def node(parent, role, text, time, **more):
    content = {"content_type": "text", "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": time, **more}}


def chatgpt(name, day, *texts):
    nodes = {"0": {"parent": None, "message": None}}
    for number, (by_agent, text, time) in enumerate(_timed(day, texts)):
        nodes[str(number + 1)] = node(str(number), "assistant" if by_agent else "user", text, time.timestamp())
    return {"conversation_id": name, "title": name, "mapping": nodes, "current_node": str(len(texts))}


def claude(name, day, *texts):
    messages = [
        {"sender": "assistant" if by_agent else "human", "text": text, "created_at": time.isoformat()}
        for by_agent, text, time in _timed(day, texts)
    ]
    return {"uuid": name, "name": name, "chat_messages": messages}


def zipped(file, members):
    """`members` maps names to lists of chats, or to bytes."""
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return file


def saved_chats(root):
    return "".join(file.read_text() for file in sorted(root.glob("memory/*/**/chats/**/*.md")))
