"""Which language lines are in, and so whether their negations can be read."""

from functools import cache

import regex

from .lexicon import Language, languages
from .words import tokens


@cache
def _unknown_letter() -> regex.Pattern[str]:
    scripts = "".join(rf"\p{{{language.script}}}" for language in languages())
    return regex.compile(rf"[\p{{L}}--[{scripts}\p{{Common}}]]", regex.V1)


_compiled = cache(regex.compile)  # The library's own cache is slow to look in.


def _signs(language: Language, text: str, said: list[str]) -> int:
    if "telltale" not in language.words:
        return len(_compiled(rf"\p{{{language.script}}}").findall(text))
    telltale, form = language.words["telltale"], _compiled(language.patterns.get("telltale", "(?!)"))
    return sum(word in telltale or form.fullmatch(word) is not None for word in said)


def language_of(*texts: str) -> str | None:
    """The code of the language that the texts show most signs of. None if it may be one that has no file.

    A script that only one file has is sign enough. Languages that share theirs are told by their telltale words.
    """
    text = " ".join(texts).casefold().replace("’", "'")
    if _unknown_letter().search(text):
        return None
    said = [token.word for token in tokens(text)]
    signs = {language.code: _signs(language, text, said) for language in languages()}
    likeliest = max(signs, key=signs.__getitem__)
    return likeliest if signs[likeliest] else None
