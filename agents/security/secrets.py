"""Secrets that are written into the repository. Their values are masked before they get here."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

from ...cache import git
from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.files.evidence import Evidence
from ...codebase.files.families import family_of
from ...codebase.files.roles import is_script, role_of
from ...codebase.files.secrets import DOUBTFUL, LIKELY, Secret
from ...config.wording import code
from ..core.findings import Rule
from ..core.identity import fingerprint_of
from ..core.results import Finding
from .development import is_for_development
from .knowledge import knowledge

COMMITTED_SECRET = Rule(
    "committed-secret",
    "security",
    "high",
    798,
    "A secret is written into the repository",
    "Rotate the secret, since git's history keeps it, and read the new one from the environment.",
)
RULES: tuple[Rule, ...] = (COMMITTED_SECRET,)

_MESSAGES = {
    "token": "This line holds {name}.",
    "key": "A private key begins on this line.",
    "url": "The {quoted} URL holds a password.",
    "literal": "{quoted} is given a literal secret.",
    "fallback": "{quoted} falls back to a literal secret, which is in force wherever the setting is missing.",
    "signing": "{quoted} is given a literal key, so whoever reads the code can forge tokens.",
}
# For files that are no code. The first that fits wins.
_REMEDIES = (
    (r"^\.github/", "Keep the new one in the repository's Actions secrets, and write `${{ secrets.NAME }}`."),
    (r"Dockerfile[^/]*$", "Pass the new one when the container starts, or as a build secret: an image keeps ENV."),
    (r"(^|/)\.env[^/]*$|\.env$", "Keep the new one in a file that git ignores, and commit only the variable's name."),
    (r"compose[^/]*\.ya?ml$|(^|/)application[^/]*\.(properties|ya?ml)$|\.sh$|\.npmrc$", "Write `${NAME}` here."),
)
_SAMPLE = re.compile(
    r"(^|[/._-])(examples?|samples?|fixtures?|mocks?|tests?|testing|e2e|stories|swagger|openapi|postman)([/._-]|$)"
    r"|\.(dist|template|tpl)\b",
    re.IGNORECASE,
)
# Where a secret mostly guards a throwaway service. Only one that a provider has issued is reported there.
_DEVELOPMENT = re.compile(
    r"(^|/)(contrib|factories|languages?)[/.]|\.(bru|http|rest|gql|graphql)$"
    r"|^\.[\w-]+/|^\.(woodpecker|drone\.|gitlab-ci\.)",
    re.IGNORECASE,
)
# Where a password that a person chose is a default, for whoever deploys the program to replace.
_DEPLOYMENT = re.compile(r"(?i)compose[^/]*(/|\.ya?ml$)|(^|/)(Dockerfile[^/]*|Makefile|\.env\.docker)$")
# What stands before a value that is shown to explain something, or that is a part of a link for people to follow.
_SHOWN = re.compile(r"""(?i)\b(examples?|placeholder)["']?\s*[:=(]\s*["'`\[]*$|https?://\S+#[\w-]+=$""")
_FOR_TESTS = re.compile(r"(?i)(^|[_.-])(test(ing)?|e2e|dummy|fake|mock)")
_DOCSTRING = re.compile(r"""(?:\A|:[ \t]*(?:#[^\n]*)?\n)\s*r?(\"{3}|'{3})(.*?)\1""", re.DOTALL)

_READING = re.compile(
    r"""(?<![\w.$:])(?!self|request)(?P<start>(?:[\w$]{1,20}(?:\.|::)){0,2}(?:(?i:(?:get|lookup)?env(?:iron)?|fromEnvironment)"""
    r"""(?:\.get|::var)?[(\[]["']|env\.))[A-Z][A-Z0-9_]{2,80}+(?P<end>["']?)|^class (?P<model>\w+)\((?P<base>\w+)\)"""
)
_SETTINGS_FILE = re.compile(r"settings|config|env|main|server|app\.", re.IGNORECASE)
_FILES_FOR_IDIOM, _MOST_PATHS_AS_ARGUMENTS, _WIDEST_LINE = 30, 200, 300
_VARIABLE = re.compile(r"""([A-Za-z_]\w{2,})["'\]]* ?(?::=|=>|[:=]) ?["'`]?(?:\w+://[^/]*)?$""")


class _Idiom(NamedTuple):
    """How a repository reads a setting, with `NAME` for the variable."""

    advice: str
    place: str


def may_hold_secrets(path: str) -> bool:
    return role_of(path) not in ("generated", "translation", "style")


def holders(codebase: Codebase) -> list[str]:
    """All files that are worth giving to `scan`."""
    return list(filter(may_hold_secrets, (*codebase.files, *sorted(codebase.withheld))))


def scan(codebase: Codebase, paths: Iterable[str]) -> Iterator[Finding]:
    held = codebase.secrets(paths)
    untracked = _untracked(codebase, list(held))
    idiom_of = cache(partial(_idiom, codebase))
    for path, secrets in held.items():
        for secret in secrets:
            # In parsed files, `identified` reads our own comment and counts the finding as silenced.
            if secret.waiver == "foreign" or (secret.waiver == "own" and not family_of(path)):
                continue
            place = codebase.evidence(path, secret.line)
            message = _MESSAGES[secret.kind].format(name=secret.name, quoted=code(secret.name))
            fix = "Rotate the secret, since git's history keeps it."
            if path in untracked:
                message += " git does not track the file yet, and does not ignore it."
                fix = "Keep the secret out of the next commit, and rotate it if the file was ever shared."
            fix += " " + _remedy(place, secret, idiom_of(family_of(path)) if family_of(path) else None)
            found = COMMITTED_SECRET.found(place, "", message, _confidence(codebase, path, secret), [place], fix)
            essence = f"{secret.kind} {secret.name} {_variable(place, secret)}"
            yield found.model_copy(update={"fingerprint": fingerprint_of(found.rule, essence), "cause": essence})


def _confidence(codebase: Codebase, path: str, secret: Secret) -> float:
    known, file = knowledge(codebase.packs, "any"), posixpath.basename(path)
    is_sample = role_of(path) in ("test", "docs") or _SAMPLE.search(path) or known.is_a("test_file", file.split(".")[0])
    is_sample = is_sample or _SHOWN.search(codebase.evidence(path, secret.line).quote)
    is_shipped = known.is_a("shipped_file", file)
    is_chosen = secret.confidence < LIKELY or secret.kind == "fallback"
    is_throwaway = is_chosen and (
        _DEPLOYMENT.search(path) or _FOR_TESTS.search(secret.name) or is_script(path) or is_shipped
    )
    has_issuer = secret.kind == "token" and "bearer" not in secret.name
    if not has_issuer and (is_chosen or not known.is_a("service_key", secret.name)):
        is_for_trying = _DEVELOPMENT.search(path) or is_for_development(codebase, path, secret.line)
        is_throwaway = is_throwaway or is_for_trying or _in_docstring(codebase, path, secret)
    # Java's packages begin with a domain, which is often example.com.
    is_package = "/com/example/" in path and role_of(path) == "source"
    return min(secret.confidence, DOUBTFUL) if (is_sample and not is_package) or is_throwaway else secret.confidence


def _in_docstring(codebase: Codebase, path: str, secret: Secret) -> bool:
    text = codebase.text(path) if family_of(path) == "python" else ""
    spans = ((text.count("\n", 0, match.start(1)) + 1, match[2].count("\n")) for match in _DOCSTRING.finditer(text))
    return any(first <= secret.line <= first + more for first, more in spans)


def _variable(place: Evidence, secret: Secret) -> str:
    """A name for the environment variable that is to hold the secret."""
    assigned = _VARIABLE.search(place.quote)
    otherwise = {"signing": "jwt secret", "url": f"{secret.name} url"}.get(secret.kind) or secret.name.partition(" ")[2]
    name = secret.name if secret.kind in ("literal", "fallback") else assigned[1] if assigned else otherwise
    return "_".join(words.parts(re.sub(r"^(.*\benv|self|this)\.", "", name))).upper()


def _remedy(place: Evidence, secret: Secret, idiom: _Idiom | None) -> str:
    if secret.kind == "fallback":
        return "Remove the fallback, so that the program stops when the setting is missing."
    if secret.kind == "key":
        return "Load the new key from a file that git ignores, or from a secret store."
    name = _variable(place, secret)
    if idiom:
        return f"{idiom.advice.replace('NAME', name)} (see {code(idiom.place)})."
    fitting = (remedy for pattern, remedy in _REMEDIES if re.search(pattern, place.path))
    return next(fitting, "Have the new one read from the environment, as `NAME`.").replace("NAME", name)


def _idiom(codebase: Codebase, family: str) -> _Idiom | None:
    """The commonest way in the files that are likeliest to read settings."""
    paths = codebase.paths("source", family=family)
    paths.sort(key=lambda path: (not _SETTINGS_FILE.search(path), path.count("/")))
    counts, examples, known = Counter[str](), dict[str, str](), knowledge(codebase.packs, family)
    for path in paths[:_FILES_FOR_IDIOM]:
        for number, line in enumerate(codebase.lines(path), start=1):
            if ("env" in line.lower() or line.startswith("class ")) and (found := _READING.search(line[:_WIDEST_LINE])):
                if found["model"] and known.is_a("settings_class", found["base"]):
                    return _Idiom(f"Declare `NAME` with no default in {code(found['model'])}", f"{path}:{number}")
                if found["model"]:
                    continue
                closing = {"(": ")", "[": "]"}.get(found["start"][-2])
                spelled = f"{found['start']}NAME{found['end'] + closing if closing else ''}"
                counts[spelled] += 1
                examples.setdefault(spelled, f"{path}:{number}")
    return next((_Idiom(f"Read the new one with `{way}`", examples[way]) for way, _ in counts.most_common(1)), None)


def _untracked(codebase: Codebase, paths: list[str]) -> set[str]:
    """Empty outside git, where nothing is known."""
    if not paths:
        return set()
    among = paths if len(paths) <= _MOST_PATHS_AS_ARGUMENTS else []
    question = ("--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", *among)
    status, listing, _ = git.run(codebase.root, *question)
    return set(listing.split("\0")) if status == 0 else set()
