"""The tree and its manual agree with themselves."""

import ast
import re
import runpy
import sys
import tomllib
from importlib.metadata import packages_distributions
from importlib.util import resolve_name

import pytest

from support import ROOT, run

ROOMS = ["workspace", "language", "embeddings", "indexer", "retrieval", "upkeep", "adapters", "api", "hosts", "cli"]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "benchmarks/README.md", *sorted(ROOT.glob("docs/*.md"))]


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_version_and_shell_completion(root):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert run(root, "--version").stdout == f"memsearch {version}\n"
    asking = {"_MEMSEARCH_COMPLETE": "complete_bash", "COMP_WORDS": "memsearch conso", "COMP_CWORD": "1"}
    assert run(root, env=asking).stdout.split() == ["consolidate"]


def test_the_manual_stays_short():
    assert sum(len(page.read_text().split()) for page in ROOT.glob("docs/*.md")) < 21_000
