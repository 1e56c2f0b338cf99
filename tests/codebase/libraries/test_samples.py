"""The sections of packs that Pattern, Plan and Explore read: each shows in a sample, and not in its near miss."""

import re
import tomllib
from pathlib import Path

import pytest

from hybridflow.agents.core import approaches
from hybridflow.agents.core.focus.related_tests import has_cases
from hybridflow.agents.pattern.survey import Survey
from hybridflow.codebase.files.families import family_of
from hybridflow.codebase.libraries import conventions, loading, runners
from hybridflow.codebase.libraries.backends import backends
from hybridflow.codebase.libraries.capabilities import capabilities
from hybridflow.codebase.libraries.migrations import next_migration
from hybridflow.codebase.libraries.process_state import state_in
from hybridflow.codebase.libraries.testing import idioms_of
from hybridflow.codebase.search.graph import Graph
from hybridflow.codebase.web.hops.stored import read_by, stored_by

SAMPLES = tomllib.loads(Path(__file__).with_name("samples.toml").read_text())
# By language: a file's suffix, and its text around the imports and the code.
FILES = {
    "any": ("py", "HEAD\nCODE\n"),
    "python": ("py", "HEAD\nCODE\n"),
    "javascript": ("js", "HEAD\nCODE\n"),
    "go": ("go", "package a\nHEAD\nfunc f() {\n\tCODE\n}\n"),
    "php": ("php", "<?php\nHEAD\nfunction f() {\n    CODE\n}\n"),
    "java": ("java", "HEAD\nclass A {\n  void f() {\n    CODE\n  }\n}\n"),
    "dart": ("dart", "HEAD\nvoid f() {\n  CODE\n}\n"),
    "rust": ("rs", "HEAD\nfn f() {\n    CODE\n}\n"),
}


def means(codebase, path, meaning):
    return Survey(codebase, family_of(path), [path]).doing(meaning)


def approach(codebase, path, wanted):
    topic, _, label = wanted.partition(": ")
    return label in approaches.in_file(codebase, approaches.TOPIC_NAMED[topic], path)


def middleware(codebase, path, _):
    lists = conventions.middleware_lists(codebase.packs, family_of(path))
    return any(
        lists.line.search(line) and set(lists.words) & set(re.findall(r"\w+", line)) for line in codebase.lines(path)
    )


def spoken(codebase, path, transport):
    return codebase.text(path).lower().split()[-1] in conventions.spoken(codebase.libraries)[transport]


def style(codebase, path, label):
    patterns = idioms_of(codebase.packs, family_of(path)).assertions[label]
    return any(re.search(pattern, "\n" + codebase.text(path)) for pattern in patterns)


def runner(codebase, path, command):
    test = max((other for other in codebase.files if other.startswith("tests/")), key=len)
    return runners.test_command(codebase, codebase.packs, [test], like=test) == command


def migration(codebase, path, command):
    found = next_migration("a", "due date", codebase, codebase.libraries)
    return found and found.command == command


def does(codebase, path, name):
    return codebase.capability_uses.of(capabilities(codebase.libraries)[name], path)


def state(codebase, path, kind):
    return kind in [found.kind for found in state_in(path, codebase.lines(path), codebase.libraries)]


def backend(codebase, path, title):
    found, text = next(one for one in backends(codebase.libraries) if one.title == title), codebase.text(path)
    return found.is_named_in(text) or (found.dialect and found.in_dialect.search(text))


def in_hops(found):
    def observe(codebase, path, wanted):
        graph = Graph(codebase).hops
        return any(wanted in found(graph, unit) for unit in graph.units[path].all)

    return observe


# By word: the section that it tests, and how to look.
OBSERVERS = {
    "means": ("conventions", means),
    "approach": ("conventions", approach),
    "middleware": ("conventions", middleware),
    "spoken": ("conventions", spoken),
    "style": ("testing", style),
    "case": ("testing", lambda codebase, path, _: has_cases(codebase, path)),
    "runner": ("testing", runner),
    "migration": ("migrations", migration),
    "does": ("capabilities", does),
    "state": ("process_state", state),
    "backend": ("backends", backend),
    "hop": ("hops", in_hops(lambda graph, unit: [hop.kind for hop in graph.out(unit)])),
    "effect": ("hops", in_hops(lambda graph, unit: [effect.kind for effect in graph.ends.effects(unit)])),
    "entry": ("hops", in_hops(lambda graph, unit: graph.ends.entry(unit) or ())),
    "stores": ("hops", in_hops(lambda graph, unit: stored_by(unit, graph.units, graph.vocabulary).values())),
    "reads": ("hops", in_hops(lambda graph, unit: read_by(unit, graph.units, graph.vocabulary).values())),
}


@pytest.mark.parametrize(
    ("pack", "observed", "head", "shown", "missed"),
    [pytest.param(pack, *row, id=f"{pack} {row[0]}") for pack, rows in SAMPLES.items() for row in rows],
)
def test_a_sample_shows_it_and_its_near_miss_does_not(make_repo, pack, observed, head, shown, missed):
    """In a sample's code, a line of three hyphens and a path begins another file."""
    word, _, wanted = observed.partition(": ")
    suffix, template = FILES[pack.partition("/")[0]]

    def is_found(sample, name):
        code, *others = re.split(r"(?m)^--- (\S+)\n?", sample)
        stem = "tests/a" if word == "runner" else "migrations/0001_a" if word == "migration" and code else "a"
        files = {f"{stem}.{suffix}": template.replace("HEAD", head).replace("CODE", code)}
        files |= dict(zip(others[::2], others[1::2], strict=True))
        return bool(OBSERVERS[word][1](make_repo(files, name, git=False).codebase(), f"{stem}.{suffix}", wanted))

    assert (is_found(shown, "shown"), is_found(missed, "missed")) == (True, False)


def test_every_section_of_every_pack_has_a_sample():
    sections = {section for section, _ in OBSERVERS.values()}
    written = {
        (f"{path.parent.name}/{path.name.partition('.')[0]}", section)
        for path in Path(loading.__file__).with_name("packs").glob("*/*.toml")
        for section in sections.intersection(tomllib.loads(path.read_text()))
    }
    sampled = {(pack, OBSERVERS[row[0].partition(":")[0]][0]) for pack, rows in SAMPLES.items() for row in rows}
    assert written - sampled == set()
