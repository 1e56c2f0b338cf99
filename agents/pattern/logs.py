"""Logging: output that goes round the logger, or through a second one, and how values get into messages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from ...codebase.files.roles import is_script, stem_of
from ...codebase.files.words import words_of
from ...codebase.libraries import conventions
from ...codebase.libraries.format.conventions import Meaning
from ...codebase.syntax.facts import Use
from ...codebase.syntax.lookup import lookup
from ...config.wording import code, listed
from ..core import approaches
from ..core.conventions import UNANIMOUS, Census, CodeSite, Departure, Norm
from . import catalogue
from .errors import MAY_EXIT
from .marks import MARKS
from .survey import Survey, site_of

_LOGGER_FOLDER = re.compile(r"(?i)(^|[/_.-])log(ger|ging)?s?/")
_LOGGER_WORDS = frozenset({"log", "logs", "logger", "logging"})
# Functions that talk to whoever started the program, or that are named for printing.
_TALKS = re.compile(r"(?i)^_*(print|dump|show|display|debug|usage|banner|prompt|dry_?run)|^(create_?app|bootstrap)$")
_ASKED_FOR = re.compile(r"(?i)\bif\b.*(verbose|debug|console|quiet|silent|stdout|tty|\bdev|_mode\b)")
# A logger that is called within so many lines, in the same block, has got the same news.
_NEAR_LINES = 4
# A file that prints this often, and far more than it logs, is run by hand wherever it lies.
_SCRIPT_PRINTS = 5
# Before a call whose result is used. Some functions print, or else return the text when asked to.
_USES_RESULT = re.compile(r"(?:[=(,.+]|\breturn)\s*\\?$")
_ON_FAILURE = re.compile(r"^\s*except\b|\bcatch\s*[({]|\berr != nil|\bif \(err(or)?\)")
_PRINTS = "the console"


def formats(survey: Survey) -> Iterator[Departure]:
    census = Census(
        CodeSite(path, mark.line, mark.name.rpartition(".")[2], mark.detail) for path, mark in survey.marks("log")
    )
    for site in census.of("spliced"):
        norm, is_due = census.judge(site, strict=True)
        message = f"This builds its message from values, while {norm.share('log calls')} pass them as arguments."
        yield Departure(catalogue.LOG_FORMAT, site, norm, message, is_due)


def channels(survey: Survey) -> Iterator[Departure]:
    sites, libraries = _outputs(survey)
    by_package: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for site in sites:
        by_package[survey.package(site.path)].append(site)
    for own in by_package.values():
        yield from _channels_among(survey, own, libraries)


def _channels_among(survey: Survey, sites: list[CodeSite], libraries: set[str]) -> Iterator[Departure]:
    # Printing where it is right is no sign that the repository allows it elsewhere.
    right = {site for site in sites if site.way == _PRINTS and not _is_in_running_program(survey, site)}
    census = Census(site for site in sites if site not in right)
    for site in census.of(*libraries):
        norm, is_due = census.judge(site)
        if norm.way not in (site.way, _PRINTS):
            message = f"This logs through {site.way}, while {norm.share('places')} use {norm.way}."
            is_due = is_due and _is_in_running_program(survey, site)
            yield Departure(catalogue.SECOND_LOGGER, site, norm, message, is_due, fix=f"Use {norm.way}.")
    # Against printing, one logger counts as much as another.
    labels = {site[:2]: site.way for site in census.sites if site.way != _PRINTS}
    printed = [site for site in sites if site.way == _PRINTS]
    prints, logs = Counter(site.path for site in printed), Counter(path for path, _ in labels)
    scripts = {path for path, count in prints.items() if count >= max(_SCRIPT_PRINTS, 2 * logs[path])}
    meant = {site for site in printed if site in right or site.path in scripts or _is_meant(survey, site, labels)}
    either = Census(site if site.way == _PRINTS else site._replace(way="logger") for site in sites if site not in meant)
    # A server's logger is of no use to a component, which runs in the browser.
    components_log = any(path.endswith(survey.forms.components) for path in logs)
    for site in printed:
        norm, is_due = either.judge(site)
        is_at_hand = components_log or not site.path.endswith(survey.forms.components)
        is_due = is_due and is_at_hand and site not in meant
        loggers = Counter(labels[other[:2]] for other in norm.following) if is_due else Counter(["a logger"])
        usual = listed(way for way, _ in loggers.most_common(2))
        message = f"This writes straight to the console, while {norm.share('places')} use {usual}."
        if is_due and _tells_of_failure(survey, site):
            fix = "Log the failure, so that it is found with the others."
            yield Departure(catalogue.PRINT, site, norm, message, is_due, fix=fix, form=catalogue.PRINTED_FAILURE)
        else:
            yield Departure(catalogue.PRINT, site, norm, message, is_due)


def in_commands(survey: Survey) -> Iterator[Departure]:
    """Scripts may print, but a framework's commands are held against one another: a test cannot capture a print."""
    kinds: defaultdict[str, list[str]] = defaultdict(list)
    for path in filter(is_script, survey.paths):
        for group in survey.groups(path):
            if group.endswith("/"):
                kinds[group].append(path)
    for group, paths in kinds.items():
        if len(paths) <= UNANIMOUS:
            continue
        marks = [(path, mark) for path in paths for mark in survey.codebase.result(MARKS, path)]
        calls = [CodeSite(path, mark.line, mark.last, mark.name) for path, mark in marks if mark.kind == "output"]
        written = [site for site in calls if survey.means(site.way, "command_output")]
        printed = [site for site in calls if site.way == "print" or survey.means(site.way, "prints")]
        norm = Norm("", group, written, printed + _statements(survey, paths))
        for site in norm.outnumbered:
            message = f"This writes straight to the console, while {norm.share('places')} use the command's output."
            is_due, fix = norm.is_near_unanimous(UNANIMOUS), f"Use {code(written[0].way)}."
            yield Departure(catalogue.PRINT, site, norm, message, is_due, fix=fix)


def _outputs(survey: Survey) -> tuple[list[CodeSite], set[str]]:
    """The places that print or log, apart from the logger's own code, and the ways that are logging libraries."""
    topic = approaches.TOPIC_NAMED["logging"]
    described = conventions.approaches(survey.codebase.packs, survey.family, topic.name)
    sites = [CodeSite(path, mark.line, mark.last, _PRINTS) for path, mark in survey.marks("console")]
    sites += _statements(survey, survey.served)
    libraries: set[str] = set()
    for path, mark in survey.marks("output"):
        use = Use("call", mark.name, mark.line, -1)
        fitting = described.of_chain(use.name)
        if _usual_name(survey, path, use, "prints"):
            sites.append(site_of(path, use, _PRINTS))
        elif usual := _usual_name(survey, path, use, "loggers"):
            sites.append(site_of(path, use, code(usual.partition(".")[0])))
            libraries.add(sites[-1].way)
        elif way := conventions.label_of(fitting, use.name, use) or (
            topic.classify and topic.classify(use, survey.family)
        ):
            sites.append(site_of(path, use, _PRINTS if fitting and fitting[0].console else way))
    own = set(filter(_is_logger, {site.path for site in sites}))
    return [site for site in sites if site.path not in own], libraries


def _usual_name(survey: Survey, path: str, use: Use, meaning: Meaning) -> str:
    """Very many objects have a `write` or an `error`, so the resolver is asked only about what an import names."""
    root, imports = use.name.partition(".")[0], survey.codebase.facts(path).imports
    if survey.means(use.name, meaning) or any(root == entry.alias or root in entry.names for entry in imports):
        return survey.usual_name(path, use, meaning)
    return ""


def _is_logger(path: str) -> bool:
    """The code that keeps the log cannot report its own trouble there."""
    words = {word.lower() for word in words_of(stem_of(path))}
    return _LOGGER_FOLDER.search(path) is not None or not _LOGGER_WORDS.isdisjoint(words)


def _statements(survey: Survey, paths: list[str]) -> list[CodeSite]:
    """Printing that is a statement of the language, and no call."""
    matches = ((path, line) for path in paths for line, _ in survey.text_matches(survey.forms.print_statement, path))
    return [CodeSite(path, line, "", _PRINTS) for path, line in matches]


def _is_meant(survey: Survey, site: CodeSite, logged: dict[tuple[str, int], str]) -> bool:
    """Whether the console is the right place. Where a statement prints, it writes the response."""
    around, lines = survey.function_at(site), survey.codebase.lines(site.path)
    if not site.word or (around and _TALKS.search(around.name)):
        return True
    before, _, _ = lines[site.line - 1].partition(f"{site.word}(")
    if _USES_RESULT.search(re.sub(r"(\w+\.)+$", "", before)):
        return True
    if any(map(_ASKED_FOR.search, _enclosing(lines, around.line if around else site.line, site.line))):
        return True
    depth, is_logged = _depth(lines[site.line - 1]), False
    for step in (-1, 1):
        for line in range(site.line + step, site.line + step * (_NEAR_LINES + 1), step):
            if not 0 < line <= len(lines) or _depth(lines[line - 1]) < depth:
                break
            is_logged |= (site.path, line) in logged and _depth(lines[line - 1]) == depth
    # A function that ends the program gives its reason to whoever started it, and one that streams prints its response.
    meanings: tuple[Meaning, ...] = ("exits", "streams")
    return is_logged or any(survey.means(use.name, one) for use in survey.calls_around(site) for one in meanings)


def _tells_of_failure(survey: Survey, site: CodeSite) -> bool:
    """Whether the line, or the block that holds it, handles an error."""
    return any(map(_ON_FAILURE.search, islice(_enclosing(survey.codebase.lines(site.path), 1, site.line), 2)))


def _enclosing(lines: list[str], first: int, line: int) -> Iterator[str]:
    """A line, and those from `first` on that open the blocks around it."""
    depth = _depth(lines[line - 1]) + 1
    for text in reversed(lines[first - 1 : line]):
        if text.strip() and _depth(text) < depth:
            depth = _depth(text)
            yield text


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_in_running_program(survey: Survey, site: CodeSite) -> bool:
    """Code that starts or ends the program talks to whoever started it."""
    around = lookup(survey.codebase, site.path).symbol_at(site.line)
    return around is not None and not MAY_EXIT.search(around.name)
