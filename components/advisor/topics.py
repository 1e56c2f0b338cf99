"""Skills: subjects that are looked up again and again, files of one shape, and guidelines that are pasted."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from ...config.wording import code, counted, listed
from . import technologies, texts
from .events import HISTORY, Event, Session
from .patterns import REPEATS, Pattern, slug

_QUESTION = re.compile(r"^(?:how|what|why|which|where|when|explain|look up)\b|\b(?:docs|documentation)\b", re.I)
_RULE = re.compile(
    r"(?:(?:please|remember(?: to|:)?|make sure to|we)\s+)*(?:always|never|use|prefer|avoid|keep|do not|don't|no)\b"
    r"|.*\b(?:must|should always|should never)\b",
    re.IGNORECASE,
)
_LEAST_LINES, _LEAST_RULE_WORDS, _MOST_SOURCES = 5, 3, 12


def find(sessions: list[Session], is_covered: Callable[[str], bool]) -> Iterator[Pattern]:
    events = [event for session in sessions for event in session]
    patterns: dict[str, Pattern] = {}

    def about(topic: str, ending: str = "patterns") -> Pattern:
        known_as = technologies.ALIASES.get(topic, (topic,))
        return patterns.setdefault(topic, Pattern("skill", slug(topic, ending), topic, known_as=known_as))

    domains: set[str] = set()
    for files in _structures(events):
        named = Counter(name for each in files for name in technologies.named_in(f"{each.path} {each.text}"))
        topic = next((name for name, count in named.most_common() if count == len(files)), None)
        domains.update([topic] if topic else [])
        _add_structure(about(topic or _kind_of_file(files)), files)
    for topic, lookups in _lookups(events).items():
        # Several pages for one question are one piece of research.
        if len(lookups) >= REPEATS and (topic in patterns or len({each.turn for each in lookups}) > 1):
            domains.add(topic)
            _add_lookups(about(topic), lookups)
    for rules, prompts in _guidelines(events):
        topic = next(iter(technologies.named_in(" ".join(rules))), "")
        pattern = about(topic or " ".join(texts.telling(rules[0])[:2]), "conventions")
        _add_guidelines(pattern, rules, prompts)
    for topic, pattern in patterns.items():
        if topic in domains and not is_covered(topic):
            pattern.reasons["uncovered_domain"] = f"No skill or `CLAUDE.md` covers {topic}."
        yield pattern


def _lookups(events: list[Event]) -> dict[str, list[Event]]:
    lookups = [each for each in events if each.kind == "lookup"]
    sites = {each.text: technologies.of_site(each.text) for each in lookups if each.text.startswith("http")}
    subjects = set(filter(None, sites.values()))
    # The history has no tool calls, so there a question stands for a lookup.
    lookups += [each for each in events if each.place.source == HISTORY and _QUESTION.search(each.text[:300])]
    found: defaultdict[str, list[Event]] = defaultdict(list)
    for each in {(each.turn, each.text): each for each in lookups}.values():
        asked = [] if each.text in sites else texts.telling(each.text[:300])
        said = [*technologies.named_in(each.text[:300]), *sorted(subjects.intersection(asked))]
        for topic in [site] if (site := sites.get(each.text)) else list(dict.fromkeys(said)):
            found[topic].append(each)
    return found


def _add_lookups(pattern: Pattern, lookups: list[Event]) -> None:
    pattern.reasons["consulted_documentation"] = f"{pattern.subject.capitalize()} was looked up {len(lookups)} times."
    pattern.saw(lookups)
    pattern.benefits.append(f"What {len(lookups)} lookups found is at hand without a search.")
    pages = [each.text for each in lookups if each.text.startswith("http")]
    questions = [each.text[:200] for each in lookups if each.text not in pages]
    pattern.sections["Pages that were needed"] = texts.bullets(pages[:_MOST_SOURCES])
    pattern.sections["Questions that came up"] = texts.bullets(questions[:_MOST_SOURCES])


def _structures(events: list[Event]) -> list[list[Event]]:
    written = {each.path: each for each in events if each.kind == "write" and not each.path.endswith(".md")}
    shapes = ((each, _shape(each)) for each in written.values())
    groups = texts.alike((each, shape) for each, shape in shapes if len(shape) >= _LEAST_LINES)
    return sorted(groups, key=len)


def _shape(file: Event) -> frozenset[str]:
    """The lines of a file without their values."""
    suffix = posixpath.splitext(file.path)[1].replace("yml", "yaml")
    lines = (re.split(r"[:=(]", line.strip(" \t-"))[0].strip() for line in file.text.split("\n"))
    return frozenset(f"{suffix} {line}" for line in lines if re.search(r"[A-Za-z]{2}", line))


def _kind_of_file(files: list[Event]) -> str:
    paths = [posixpath.splitext(each.path.replace("\\", "/")) for each in files]
    words = Counter(
        word for path, _ in paths for word in dict.fromkeys(texts.telling(" ".join(path.split("/")[:-3:-1])))
    )
    return next((word for word, count in words.items() if count == len(files)), paths[0][1].lstrip(".") or "file")


def _add_structure(pattern: Pattern, files: list[Event]) -> None:
    names = listed((code("/".join(each.path.replace("\\", "/").split("/")[-2:])) for each in files), 3)
    pattern.reasons["repeated_pattern"] = f"{len(files)} files were written to one structure: {names}."
    pattern.saw(files)
    pattern.benefits.append(f"The next such file starts from a template, and matches the {len(files)} before it.")
    language = slug(posixpath.splitext(files[-1].path)[1])
    pattern.sections["Structure"] = (
        f"Follow this in a new file, with its own names and values. It is the shape of {names}.\n\n"
        + texts.fenced(files[-1].text, language)
    )


def _guidelines(events: list[Event]) -> list[tuple[list[str], list[Event]]]:
    """Rules that stand in several prompts which otherwise differ, grouped by those prompts."""
    holders: defaultdict[str, dict[str, Event]] = defaultdict(dict)
    spelled: dict[str, str] = {}
    for event in (each for each in events if each.kind == "prompt"):
        for sentence in re.split(r"\n|(?<=[.!;:]) ", texts.prose(event.text)):
            rule = sentence.strip(" \t-*.;0123456789)")[:300]
            if _RULE.match(rule) and len(rule.split()) >= _LEAST_RULE_WORDS and len(texts.telling(rule)) > 1:
                spelled.setdefault(rule.lower(), rule)
                holders[rule.lower()].setdefault(event.text, event)
    groups: list[tuple[list[str], dict[str, Event]]] = []
    for rule, prompts in holders.items():
        if len(prompts) >= REPEATS:
            if not (same := [each for each in groups if 2 * len(each[1].keys() & prompts.keys()) > len(prompts)]):
                groups.append(([], prompts))
            (same or groups[-1:])[0][0].append(spelled[rule])
    return [(rules, list(prompts.values())) for rules, prompts in groups]


def _add_guidelines(pattern: Pattern, rules: list[str], prompts: list[Event]) -> None:
    pattern.reasons.setdefault("repeated_pattern", f"{len(prompts)} prompts ask for the same conventions.")
    pattern.reasons["pasted_guidelines"] = f"They repeat {counted(len(rules), 'guideline')} word for word."
    pattern.occurrences += [(each.place, rules[0]) for each in prompts]
    pattern.benefits.append(f"The guidelines apply without being pasted, as they were {len(prompts)} times.")
    pattern.sections["Guidelines"] = texts.bullets(rules)
    pattern.parts = tuple(rules)
