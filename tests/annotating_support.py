"""A stand-in for the night's model: a program that answers by rules, and keeps each prompt that it is sent."""

import json
import re
import shlex
import sys
from pathlib import Path


def scripted_model(folder, **rules):
    """The variables that make it the distiller. `links` are pairs of words, and `cues` map a word to its cues."""
    folder.mkdir(exist_ok=True)
    (folder / "rules.json").write_text(json.dumps(rules))
    return {"MEMSEARCH_LLM_COMMAND": shlex.join([sys.executable, __file__, str(folder)])}


def prompts_in(folder):
    return [path.read_text() for path in sorted(folder.glob("*.txt"))]


def _lines(data):
    """The place and text of each line, and whether it is new."""
    path, new = "", False
    for line in data.split("\n"):
        new |= line == "NEW"
        if line.startswith("NOTE "):
            path = line.removeprefix("NOTE ")
        elif found := re.match(r"(\d+) (.*)", line):
            yield f"{path}:{found[1]}", found[2], new


def _answer(prompt, rules):
    if '{"changes"' in prompt:
        return {"changes": []}
    lines = list(_lines(prompt.partition("\nKNOWN\n")[2]))
    items = list(rules.get("extra", ()))
    for place, text, new in lines:
        cues = [cue for word, cues in rules.get("cues", {}).items() if word in text for cue in cues]
        items += [{"at": place, "subject": "life", "cues": cues}] * (new and "{life}" not in text)
    for old, new in rules.get("links", ()):
        items += [{"old": a, "new": b} for a, one, _ in lines for b, other, _ in lines if old in one and new in other]
    return {"annotations": items}


if __name__ == "__main__":
    folder, prompt = Path(sys.argv[1]), sys.stdin.read()
    rules, number = json.loads((folder / "rules.json").read_text()), len(prompts_in(folder))
    (folder / f"{number:03}.txt").write_text(prompt)
    print("I can't help." if number >= rules.get("fails_from", 1000) else json.dumps(_answer(prompt, rules)))
