"""Test style: base classes, assertions, and the names and places of tests.

Tests often outweigh the source several times, so they are read as text and not parsed.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial

from ...codebase.libraries.testing import Styles, TestIdioms, idioms_of
from ...codebase.syntax.text_forms import NEVER
from ...config.wording import code
from ..core.conventions import UNANIMOUS, Census, CodeSite, Departure, Norm, split
from . import catalogue, naming
from .survey import Survey

TESTS_IN_A_FILE = 2
HABITUAL_CALLS = 100
_OWN_CALL = re.compile(r"(?:self|this)((?:(?:\.|->)\w+)+)\(")
_PLAIN_BASE = "TestCase"
_DEFINITION = re.compile(r" {0,4}(?:\w+ )*(?:def|func|function) (\w+)")
_TEST_CLASS = re.compile(r"^Test|Tests?(Case)?$")
_TEST_FILE = re.compile(r"^(?P<before>tests?[_-])|(?P<after>([_.-](tests?|spec)|(?<=[a-z0-9])Tests?(Case)?)\.\w+)$")
_TEST_FOLDER = re.compile(r"(?:^|/)(tests?|__tests__|spec|e2e)/")
_IMPORT = re.compile(r"^(?:(?:use|import) ([\w.\\]+);|from (\w[\w.]*) import (\([^)]*|.*))", re.MULTILINE)
_NAMESPACE = re.compile(r"^namespace ([\w\\]+);", re.MULTILINE)
_BESIDE = "beside the code"


def departures(survey: Survey) -> Iterator[Departure]:
    forms, idioms = survey.forms, idioms_of(survey.codebase.packs, survey.family)
    tests = {
        path: [CodeSite(path, line, match[1]) for line, match in survey.text_matches(forms.test_function, path)]
        for path in survey.tests
    }
    # A helper's name may begin with `test` too, but a file of helpers has few such.
    tests = {path: own for path, own in tests.items() if name_of(path) or len(own) >= TESTS_IN_A_FILE}
    named = naming.miscased("tests", (site for own in tests.values() for site in own))
    # One underscore may set the name of what is tested apart.
    yield from (
        departure
        for departure in named
        if departure.norm.way != "Mixed_Case"
        if departure.site.way != "Mixed_Case" or departure.site.word.count("_") > 1
    )
    yield from _bases(survey, list(tests))
    yield from _styles(survey, list(tests), idioms.assertions, "assert with", in_tests=True)
    yield from _styles(survey, list(tests), idioms.forms, "write tests as")
    yield from _set_ups(survey, idioms)
    yield from _rare_variants(survey, list(tests))


def _styles(
    survey: Survey, paths: list[str], styles: Styles, verb: str, *, in_tests: bool = False
) -> Iterator[Departure]:
    """A file counts once for each style that its tests use."""
    sites: list[CodeSite] = []
    for path in paths:
        for style, patterns in styles.items():
            firsts = (_first_line(survey, path, pattern, in_tests) for pattern in patterns)
            if line := min(filter(None, firsts), default=0):
                sites.append(CodeSite(path, line, "", style))
    census = Census(sites)
    for site in census.departing():
        norm, is_due = census.judge(site, strict=True)
        message = f"This file uses {site.way}, while {norm.share('test files')} {verb} {norm.way}."
        yield Departure(catalogue.TEST_STYLE, site, norm, message, is_due, site.way)


def _first_line(survey: Survey, path: str, pattern: str, in_tests: bool) -> int:
    lines = (line for line, _ in survey.text_matches(pattern, path))
    return next((line for line in lines if not in_tests or _is_in_test(survey, path, line)), 0)


def _set_ups(survey: Survey, idioms: TestIdioms) -> Iterator[Departure]:
    """A library's own hook does nothing, so only classes that extend one of the project's are counted."""
    hooks = {path: list(survey.text_matches(idioms.set_up, path)) for path in survey.tests}
    classes = {path: list(survey.text_matches(survey.forms.test_class, path)) for path, own in hooks.items() if own}
    holders = [
        (path, line, hook, above[-1])
        for path, own in hooks.items()
        for line, hook in own
        if (above := [match for start, match in classes[path] if start < line])
    ]
    preparing = {holder[1] for *_, holder in holders}
    # Where a few classes extend one another, each replaces what the last prepared.
    extended = Counter(holder[2] for *_, holder in holders)
    sites = [
        CodeSite(path, line, holder[1], "calls" if re.search(idioms.base_set_up, hook[0]) else "")
        for path, line, hook, holder in holders
        if holder[2] in preparing and holder[2] != holder[1] and extended[holder[2]] >= UNANIMOUS
    ]
    norm = split("calls", "", sites, lambda site: bool(site.way))
    names = {(path, line): hook[1] for path, line, hook, _ in holders}
    for site in norm.outnumbered:
        message = (
            f"This {code(names[site.path, site.line])} does not call its base's, as {norm.share('such methods')} do."
        )
        yield Departure(catalogue.MISSING_STEP, site, norm, message, norm.is_strict, site.word)


def _rare_variants(survey: Survey, paths: list[str]) -> Iterator[Departure]:
    """One `client.quick_login` among hundreds of `client.login`."""
    counts = Counter[str]()
    for path in paths:
        counts.update(_OWN_CALL.findall(survey.codebase.text(path)))
    for rare in [name for name, count in counts.items() if count == 1]:
        owner, method = re.split(r"(?<=[.>])(?=\w+$)", rare)
        for usual in (owner + method.partition("_")[2], owner + method.removesuffix("s")):
            if counts[usual] >= HABITUAL_CALLS:
                norm = Norm(usual, "", _calls(survey, paths, usual), _calls(survey, paths, rare))
                for site in norm.departing:
                    habit = f"{norm.share('such calls')} are of {code(usual.removeprefix(owner))}"
                    message = f"This calls {code(method)}, while {habit}."
                    yield Departure(catalogue.TEST_STYLE, site, norm, message, norm.is_strict, rare)


def _calls(survey: Survey, paths: list[str], chain: str) -> list[CodeSite]:
    holding = (path for path in paths if chain in survey.codebase.text(path))
    return [
        CodeSite(path, line, "") for path in holding for line, _ in survey.text_matches(re.escape(f"{chain}("), path)
    ]


def _is_in_test(survey: Survey, path: str, line: int) -> bool:
    lines = survey.codebase.lines(path)
    above = next(filter(None, (_DEFINITION.match(lines[at]) for at in range(line - 1, -1, -1))), None)
    return survey.forms.test_function == NEVER or (above is not None and above[1].lower().startswith("test"))


def place_of(path: str) -> str:
    folder = _TEST_FOLDER.search(path)
    return f"in a {code(folder[1] + '/')} folder" if folder else _BESIDE


def name_of(path: str) -> str:
    """The pattern of a test file's name, such as `test_*.py`, or nothing."""
    match = _TEST_FILE.search(posixpath.basename(path))
    return (
        "" if match is None else f"*{match['after']}" if match["after"] else f"{match[0]}*{posixpath.splitext(path)[1]}"
    )


def _bases(survey: Survey, paths: list[str]) -> Iterator[Departure]:
    """Only the lack of the project's own base counts: one of a library's special bases is chosen on purpose."""
    declared: list[CodeSite] = []
    for path in survey.tests:
        origin = cache(partial(_origin, survey, path))
        found = survey.text_matches(survey.forms.test_class, path)
        declared += [CodeSite(path, line, match[1], origin(match[2] or "")) for line, match in found]
    own = {site.word for site in declared} | {symbol.name for _, symbol in survey.definitions}
    extended, with_tests = {_last(site.way) for site in declared}, set(paths)
    census = Census(
        site
        for site in declared
        if site.path in with_tests and _TEST_CLASS.search(site.word) and site.word not in extended
    )
    for site in census.departing():
        norm, is_due = census.judge(site, strict=True)
        is_plain = _last(site.way) == _PLAIN_BASE or (not site.way and not site.word.startswith("Test"))
        is_from_one_module = site.way.removesuffix(_PLAIN_BASE) == norm.way.removesuffix(_last(norm.way)) != ""
        if is_plain and _last(norm.way) in own and not is_from_one_module:
            base = f"extends {code(site.way)}" if site.way else "has no base class"
            message = f"{code(site.word)} {base}, while {norm.share('test classes')} extend {code(norm.way)}."
            yield Departure(catalogue.TEST_BASE, site, norm, message, is_due and norm.files >= UNANIMOUS, site.word)


def _last(name: str) -> str:
    return re.split(r"[.\\]", name)[-1]


def _origin(survey: Survey, path: str, base: str) -> str:
    """A project's base class often has the name of the library's, so a name is spelled with where it comes from."""
    if not base or base != _last(base):
        return base.lstrip("\\")
    text = survey.codebase.text(path)
    head = text[: text.find("\nclass ") + 1 or None]
    for whole, module, names in _IMPORT.findall(head):
        if _last(whole) == base or base in re.split(r"\W+", names):
            return whole or f"{module}.{base}"
    namespace = _NAMESPACE.search(head)
    return f"{namespace[1]}\\{base}" if namespace else base
