"""No file under `agents/` names a framework or a library, in code, strings or comments. That is for the packs."""

import re
from pathlib import Path

import pytest

from hybridflow.codebase.libraries.loading import headings

AGENTS = Path(__file__).parents[2] / "agents"
# Words of English or of programming. They count only with a capital in the middle of a sentence.
EVERYDAY = set("click connect cron echo emails express got marked next provider react requests schedule".split())
# Formats, a fault and an algorithm, after which packages are named.
SUBJECTS = {"yaml", "markdown", "xss", "bcrypt"}
# The agents are themselves written with these, so they may import them, and use a module by its name.
OWN_DEPENDENCIES = ("pydantic",)
_IMPORT = re.compile(rf"^ *(?:from|import) (?:{'|'.join(OWN_DEPENDENCIES)}).*|\bpydantic_ai\b", re.MULTILINE)


def names():
    libraries = (heading for heading in headings() if heading.kind != "standard library")
    return {name.lower() for heading in libraries for name in (heading.name, *heading.packages)} - SUBJECTS


def mentions(text, known):
    """Whole words, for which an underscore is a boundary too."""
    text = _IMPORT.sub("", text)
    words = set(re.findall(r"[a-z\d]+", text.lower()))
    for name in sorted(name for name in known if words.issuperset(re.findall(r"[a-z\d]+", name))):
        spelled = rf"(?<=[a-z,] ){name.title()}(?= [a-z]|[.,'])" if name in EVERYDAY else f"(?i:{re.escape(name)})"
        for found in re.finditer(rf"(?<![^\W_]){spelled}(?![^\W_])", text):
            yield text.count("\n", 0, found.start()) + 1, found[0]


def test_no_file_of_an_agent_names_a_library():
    known = names()
    files = (path for path in sorted(AGENTS.rglob("*.*")) if "__pycache__" not in path.parts)
    found = [
        f"{path.relative_to(AGENTS)}:{line}: {name}"
        for path in files
        for line, name in mentions(path.read_text(), known)
    ]
    assert not found, "\n".join(found)


def test_each_everyday_word_is_a_packs_name():
    assert EVERYDAY - names() == set()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('if orm == "sqlalchemy":', ["sqlalchemy"]),
        ("# As Django does.", ["Django"]),
        ("def is_flask_view(): ...", ["flask"]),
        ('CLIENT = "@prisma/client"', ["@prisma/client", "prisma"]),
        ("# Routes in Express are calls.", ["Express"]),
        ("from pydantic import BaseModel\nLABEL = 'pydantic models'", ["pydantic"]),
        ("# Express it as the next origin does, in a nested engine.", []),
    ],
)
def test_what_counts_as_naming_one(text, expected):
    assert [name for _, name in mentions(text, names())] == expected
