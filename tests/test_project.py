"""The tree and its manual agree with themselves."""

import ast
import os
import re
import runpy
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest

from agent_memsearch.workspace.settings import Settings
from support import MEMSEARCH, ROOT, run

ROOMS = ["workspace", "language", "embeddings", "indexer", "retrieval", "upkeep", "adapters", "api", "hosts", "cli"]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def package_of(file):
    return ".".join(["agent_memsearch", *file.relative_to(ROOT).parts[:-1]])


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package_of(file))
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("room", ROOMS)
def test_a_room_imports_only_from_those_above_it(room):
    below = tuple(f"agent_memsearch.{name}." for name in ROOMS[ROOMS.index(room) + 1 :])
    files = list((ROOT / room).rglob("*.py"))
    assert files
    assert [(file.name, name) for file in files for name in imports_of(file) if f"{name}.".startswith(below)] == []


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {package_of(file) for room in ROOMS for file in (ROOT / room).rglob("*.py")}


def distribution(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def test_every_package_that_a_room_imports_is_declared():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    declared, providers = set(map(distribution, required)), packages_distributions()
    files = (file for room in ROOMS for file in (ROOT / room).rglob("*.py"))
    modules = {name.partition(".")[0] for file in files for name in imports_of(file)}
    outside = sorted(modules - sys.stdlib_module_names - {"agent_memsearch"})
    assert "numpy" in outside
    assert [name for name in outside if declared.isdisjoint(map(distribution, providers.get(name, [name])))] == []


def test_the_command_reference_is_up_to_date():
    assert (ROOT / "docs/commands.md").read_text() == runpy.run_path(ROOT / "docs/make_commands.py")["page"]()


def test_every_setting_is_described():
    page = (ROOT / "docs/settings.md").read_text()
    assert [key for key in Settings.model_fields if f"`{key}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("embeddings"))
    return tmp_path


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def test_the_readmes_examples_run(checkout):
    steps = [step.strip() for block in blocks("README.md", "sh") for step in re.split(r"&&|\n", block)]
    # Installing is CI's part. The two that change the machine's set-up have tests of their own.
    steps = [step for step in steps if re.match("cd |memsearch (?!connect|schedule)", step)]
    assert len(steps) > 5
    env = os.environ | {"PATH": f"{Path(MEMSEARCH).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", "\n".join(steps)], cwd=checkout, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "blue-green" in done.stdout


def test_the_api_pages_examples_run(checkout):
    script = "\n".join(blocks("docs/api.md", "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "<recalled-notes" in done.stdout


def test_the_version_and_shell_completion(root):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert run(root, "--version").stdout == f"memsearch {version}\n"
    asking = {"_MEMSEARCH_COMPLETE": "complete_bash", "COMP_WORDS": "memsearch conso", "COMP_CWORD": "1"}
    assert run(root, env=asking).stdout.split() == ["consolidate"]
