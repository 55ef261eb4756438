"""What a note's front matter says of it."""

from typing import Any

_MOST_CHARACTERS = 20_000
_NAMING = ("tags", "title", "name")


def read_front_matter(block: str) -> dict[str, Any]:
    """The fields between the block's rules, by their names in lower case. There are none if it is not YAML."""
    import yaml

    try:
        fields = yaml.load("\n".join(block.split("\n")[1:-1])[:_MOST_CHARACTERS], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return {key.casefold(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def page_names(block: str) -> tuple[str, ...]:
    """The page's tags, then its title."""
    fields = read_front_matter(block)
    given = (fields.get(key) for key in _NAMING)
    names = (name for value in given for name in (value if isinstance(value, list) else [value]))
    return tuple(name for name in names if name and isinstance(name, str))
