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
        named = Counter(name for file in files for name in technologies.named_in(f"{file.path} {file.text}"))
        topic = next((name for name, count in named.most_common() if count == len(files)), None)
        if topic:
            domains.add(topic)
        _add_structure(about(topic or _kind_of_file(files)), files)
    for topic, lookups in _lookups(events).items():
        # Several pages for one question are one piece of research.
        if len(lookups) >= REPEATS and (topic in patterns or len({lookup.turn for lookup in lookups}) > 1):
            domains.add(topic)
            _add_lookups(about(topic), lookups)
    for rules, prompts in _guidelines(events):
        topic = next(iter(technologies.named_in(" ".join(rules))), "")
        pattern = about(topic or " ".join(texts.content_words(rules[0])[:2]), "conventions")
        _add_guidelines(pattern, rules, prompts)
    for topic, pattern in patterns.items():
        if topic in domains and not is_covered(topic):
            pattern.reasons["uncovered_domain"] = f"No skill or `CLAUDE.md` covers {topic}."
        yield pattern


def _lookups(events: list[Event]) -> dict[str, list[Event]]:
    lookups = [event for event in events if event.kind == "lookup"]
    sites = {lookup.text: technologies.of_site(lookup.text) for lookup in lookups if lookup.text.startswith("http")}
    subjects = set(filter(None, sites.values()))
    # The history has no tool calls, so there a question stands for a lookup.
    lookups += [event for event in events if event.place.source == HISTORY and _QUESTION.search(event.text[:300])]
    found: defaultdict[str, list[Event]] = defaultdict(list)
    for event in {(lookup.turn, lookup.text): lookup for lookup in lookups}.values():
        asked = [] if event.text in sites else texts.content_words(event.text[:300])
        said = [*technologies.named_in(event.text[:300]), *sorted(subjects.intersection(asked))]
        site = sites.get(event.text)
        topics = [site] if site else dict.fromkeys(said)
        for topic in topics:
            found[topic].append(event)
    return found


def _add_lookups(pattern: Pattern, lookups: list[Event]) -> None:
    pattern.reasons["consulted_documentation"] = f"{pattern.subject.capitalize()} was looked up {len(lookups)} times."
    pattern.saw(lookups)
    pattern.benefits.append(f"What {len(lookups)} lookups found is at hand without a search.")
    pages = [lookup.text for lookup in lookups if lookup.text.startswith("http")]
    questions = [lookup.text[:200] for lookup in lookups if lookup.text not in pages]
    pattern.sections["Pages that were needed"] = texts.bullets(pages[:_MOST_SOURCES])
    pattern.sections["Questions that came up"] = texts.bullets(questions[:_MOST_SOURCES])


def _structures(events: list[Event]) -> list[list[Event]]:
    written = {event.path: event for event in events if event.kind == "write" and not event.path.endswith(".md")}
    shapes = ((event, _shape(event)) for event in written.values())
    groups = texts.alike((event, shape) for event, shape in shapes if len(shape) >= _LEAST_LINES)
    return sorted(groups, key=len)


def _shape(file: Event) -> frozenset[str]:
    """The lines of a file without their values."""
    suffix = posixpath.splitext(file.path)[1].replace("yml", "yaml")
    lines = (re.split(r"[:=(]", line.strip(" \t-"))[0].strip() for line in file.text.split("\n"))
    return frozenset(f"{suffix} {line}" for line in lines if re.search(r"[A-Za-z]{2}", line))


def _kind_of_file(files: list[Event]) -> str:
    paths = [posixpath.splitext(file.path.replace("\\", "/")) for file in files]
    words = Counter(
        word for path, _ in paths for word in dict.fromkeys(texts.content_words(" ".join(path.split("/")[:-3:-1])))
    )
    return next((word for word, count in words.items() if count == len(files)), paths[0][1].lstrip(".") or "file")


def _add_structure(pattern: Pattern, files: list[Event]) -> None:
    names = listed((code("/".join(file.path.replace("\\", "/").split("/")[-2:])) for file in files), 3)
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
    for event in events:
        if event.kind != "prompt":
            continue
        for sentence in re.split(r"\n|(?<=[.!;:]) ", texts.prose(event.text)):
            rule = sentence.strip(" \t-*.;0123456789)")[:300]
            if _RULE.match(rule) and len(rule.split()) >= _LEAST_RULE_WORDS and len(texts.content_words(rule)) > 1:
                spelled.setdefault(rule.lower(), rule)
                holders[rule.lower()].setdefault(event.text, event)
    groups: list[tuple[list[str], dict[str, Event]]] = []
    for rule, prompts in holders.items():
        if len(prompts) >= REPEATS:
            for rules, their_prompts in groups:
                if 2 * len(their_prompts.keys() & prompts.keys()) > len(prompts):
                    rules.append(spelled[rule])
                    break
            else:
                groups.append(([spelled[rule]], prompts))
    return [(rules, list(prompts.values())) for rules, prompts in groups]


def _add_guidelines(pattern: Pattern, rules: list[str], prompts: list[Event]) -> None:
    pattern.reasons.setdefault("repeated_pattern", f"{len(prompts)} prompts ask for the same conventions.")
    pattern.reasons["pasted_guidelines"] = f"They repeat {counted(len(rules), 'guideline')} word for word."
    pattern.occurrences += [(prompt.place, rules[0]) for prompt in prompts]
    pattern.benefits.append(f"The guidelines apply without being pasted, as they were {len(prompts)} times.")
    pattern.sections["Guidelines"] = texts.bullets(rules)
    pattern.parts = tuple(rules)
