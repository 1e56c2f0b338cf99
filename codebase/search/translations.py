"""Translation catalogues: the key under which a line's text is filed, and the code that asks for that key."""

import re

from ..files import words
from ..files.evidence import Evidence
from ..files.roles import role_of, stem_of
from .corpus import Corpus

SHOWING_ROLES = ("source", "template")

_LANGUAGE = re.compile(r"(?:en|de|fr|es|it|pt|nl|pl|ru|zh|ja|ko)|[a-z]{2}[-_][A-Z]{2}")
_ENTRY = re.compile(r"""\s*(?:"((?:[^"\\]|\\.)+)"|'((?:[^'\\]|\\.)+)'|([\w.-]+))\s*(?::|=>?)""")
# In gettext and XLIFF the key is the original text.
_ORIGINAL = re.compile(r'\s*(?:msgid "(.*)"|<source>([^<]*))')
_CONTINUED = re.compile(r'\s*"(.*)"\s*$')
# Keys that choose a form of the text, and that the code does not spell.
_FORM = re.compile(r"[._](?:zero|one|two|few|many|other|plural|message|defaultMessage|string)$")
_FILES_READ = 40


def is_catalogue(path: str) -> bool:
    """A file such as `messages/en.json` is one too, though its folder does not say so."""
    role = role_of(path)
    return role == "translation" or (role == "config" and _LANGUAGE.fullmatch(stem_of(path)) is not None)


def has_originals_as_keys(path: str) -> bool:
    return path.endswith((".po", ".pot", ".xlf", ".xliff"))


def key_at(path: str, line: int, corpus: Corpus) -> str:
    """A nested key is given with its parents, as in `cart.empty.title`. They are told by their indentation."""
    lines = corpus.lines(path)
    if has_originals_as_keys(path):
        return _original(lines, line)
    keys: list[str] = []
    depth = len(lines[line - 1]) + 1
    for text in reversed(lines[:line]):
        indent = len(text) - len(text.lstrip())
        if text.strip() and indent < depth:
            depth = indent
            if entry := _ENTRY.match(text):
                keys.insert(0, "".join(entry.groups("")))
    return _FORM.sub("", ".".join(keys))


def uses_of(key: str, corpus: Corpus) -> tuple[Evidence, ...]:
    """Code may give the start of a key once for a whole file, or leave out a start that only wraps the catalogue."""
    parts = [key] if " " in key else key.split(".")
    for skipped in range(len(parts)):
        rest, parent = ".".join(parts[skipped:]), parts[skipped - 1] if skipped else ""
        is_telling = not parent or "." in rest
        before = "[\"'`.:]" if is_telling else "[\"'`]\\.?"
        # A key that is a plain word or phrase is asked for as a text, and any other may be read as a member.
        is_plain = " " in rest or (rest.isalpha() and len(words.parts(rest)) == 1)
        asking = re.compile(before + re.escape(rest) + ("[\"'`]" if is_plain else r"(?![\w.-])"))
        found = tuple(
            corpus.evidence(path, number)
            for path in files_with(words.stems(rest), SHOWING_ROLES, corpus)
            if is_telling or parent in path or parent in corpus.text(path)
            for number, line in enumerate(corpus.lines(path), start=1)
            if rest in line and asking.search(line)
        )
        if found:
            return found
    return ()


def files_with(stems: tuple[str, ...], roles: tuple[str, ...], corpus: Corpus) -> list[str]:
    """The files of some roles in which a phrase counts for most."""
    hits = corpus.index.find("body", [{stems: 1.0}], _FILES_READ, roles) if stems else []
    return sorted(hit.path for hit in hits)


def _original(lines: list[str], line: int) -> str:
    for at in range(line - 1, -1, -1):
        if found := _ORIGINAL.match(lines[at]):
            text = "".join(found.groups(""))
            for following in lines[at + 1 :]:
                if not (more := _CONTINUED.match(following)):
                    break
                text += more[1]
            return text.replace('\\"', '"').strip()
    return ""
