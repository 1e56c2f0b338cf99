"""The conventions of naming, layout and layering that bind whoever changes some files. They need only facts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from ...codebase.files.roles import stem_of
from ...codebase.libraries.testing import idioms_of
from ...config.wording import code, listed
from ..core.conventions import STRONG_SHARE, Census, CodeSite, Norm, commonest, folders
from ..core.results import Convention
from . import data_access, errors, layering, layout, naming, testing
from .classes import Classes
from .letter_case import case_of
from .survey import Survey

# Advice needs less than a finding does: it accuses nobody.
USUAL_SHARE = 0.75
USUAL_SUPPORT = 4
# How many of the task's files are looked at, and how many conventions of one topic are given.
LEADING_FILES = 3
PER_TOPIC = 2
_EXAMPLES = 3

# What to do, the counts behind it, and the file that it was found for.
_Advice = tuple[str, Norm, str]


def structural(survey: Survey, paths: list[str], tests: list[str]) -> Iterator[Convention]:
    """`paths` are the task's source files, best first, and `tests` the tests nearest to them."""
    known = set(survey.paths)
    paths = [path for path in paths if path in known][:LEADING_FILES]
    classes = Classes(survey)
    topics = {
        "layering": _layering(survey, paths),
        "layout": _layout(survey, classes, paths),
        "naming": _naming(survey, classes, paths),
        "error messages": _messages(survey, paths[:1]),
        "test files": _tests(survey, tests[:1]),
    }
    for topic, advice in topics.items():
        usual: dict[str, _Advice] = {}
        for choice, norm, path in advice:
            if _is_usual(norm):
                usual.setdefault(choice if topic == "layering" else norm.way, (choice, norm, path))
        for choice, norm, path in islice(usual.values(), PER_TOPIC):
            nearest = (survey.codebase.evidence(site.path, site.line) for site in norm.examples(path)[:_EXAMPLES])
            examples = [place for place in nearest if place.quote]
            yield Convention(
                topic=topic, choice=choice, support=norm.support, total=norm.total, examples=examples, scope=norm.scope
            )


def _is_usual(norm: Norm) -> bool:
    return norm.support >= max(USUAL_SUPPORT, USUAL_SHARE * norm.total)


def _directions(survey: Survey, imports: layering.Imports, paths: list[str]) -> Iterator[_Advice]:
    """What the narrowest layer around each file must not import."""
    for path in paths:
        own = {*folders(path), *(kind for kind in survey.kinds(path) if layering.DATA_LAYER.search(kind))}
        norms = [imports.direction(upper, lower) for upper, lower in imports.edges if lower in own]
        firm = [norm for norm in norms if norm.is_strong and not norm.departing]
        firm.sort(
            key=lambda norm: (not layering.DATA_LAYER.search(norm.way), "*" in norm.way, -len(norm.way), -norm.support)
        )
        for norm in firm[:1]:
            uppers = [other.scope for other in firm if other.way == norm.way]
            uppers = [upper for upper in uppers if not upper.startswith("**/*")] or uppers
            choice = f"{code(norm.way)} is imported by {listed(map(code, uppers), 2)}, and never imports back"
            yield choice, Norm(norm.way, "", norm.following, ()), path


def _layering(survey: Survey, paths: list[str]) -> Iterator[_Advice]:
    imports = layering.Imports(survey)
    queries: defaultdict[str, list[CodeSite]] = defaultdict(list)
    for site in data_access.query_sites(survey):
        queries[data_access.means_of(site)].append(site)
    for way, sites in queries.items():
        for norm in islice((home for home in layout.homes(survey, sites) if layering.DATA_LAYER.search(home.way)), 1):
            # It concerns the layer itself and those who call it.
            holders = {site.path for site in norm.following}
            for path in (path for path in paths if path in holders or not holders.isdisjoint(imports.of(path))):
                yield f"queries with {way} stay in {code(norm.way)}", norm, path
    yield from islice(_directions(survey, imports, paths), 1)
    users = {site.path: site for site in layering.request_users(survey)}
    # It is worth saying only where those who call the file have a request to pass.
    for path in (path for path in paths if any(path in imports.of(user) for user in users)):
        for group in filter(layering.DATA_LAYER.search, survey.groups(path)):
            if (norm := layering.doing_without(survey, group, users)).is_strong:
                yield "files take plain values and never the request", norm, path


def _layout(survey: Survey, classes: Classes, paths: list[str]) -> Iterator[_Advice]:
    for path in paths:
        for group in survey.groups(path):
            norm = layout.base_in(survey, classes, group)
            if _is_usual(norm) and any(site.path == path for site in norm.following):
                homes = layout.homes(survey, classes.by_ancestor[norm.way])
                home = next((home for home in homes if home.way == group), None)
                only = ", and such classes live nowhere else" if home and not home.departing else ""
                yield f"a file's main class extends {code(norm.way)}{only}", norm, path
                break
        else:
            bases = (base for site in classes.by_file.get(path, []) for base in classes.ancestors[site])
            for base in sorted(bases, key=lambda base: -len(classes.by_ancestor[base]))[:1]:
                for norm in layout.homes(survey, classes.by_ancestor[base]):
                    if norm.way in survey.groups(path) and not norm.way.startswith("**/*"):
                        yield f"classes that extend {code(base)} live in {code(norm.way)}", norm, path


def _naming(survey: Survey, classes: Classes, paths: list[str]) -> Iterator[_Advice]:
    for path in paths:
        folder = folders(path)[0]
        siblings = set(survey.members[folder])
        functions = [
            CodeSite(home, symbol.line, symbol.name)
            for home, symbol in survey.definitions
            if home in siblings and symbol.kind != "class" and not symbol.name.startswith("__")
        ]
        kinds = [
            ("classes", folder, [site for member in survey.members[folder] for site in classes.by_file.get(member, [])])
        ]
        for site in classes.by_file.get(path, [])[:1]:
            kinds += [
                (f"classes that extend {code(base)}", "", classes.by_ancestor[base]) for base in classes.ancestors[site]
            ]
        ending = ""
        for noun, scope, sites in (*kinds, ("functions", folder, functions)):
            norm = naming.common_ending(scope, sites)
            if len({site.word for site in norm.following}) > 1 and any(site.path == path for site in norm.following):
                ending = ending or norm.way
                yield f"{noun} end in {code(norm.way)}", norm, path
        norm = naming.common_file_ending(survey, folder)
        if norm.way and not (ending and stem_of(norm.way).endswith(ending)):
            yield f"files are named {code(norm.way)}", norm, path


def _messages(survey: Survey, paths: list[str]) -> Iterator[_Advice]:
    if not survey.doing("makes_error"):
        return
    for path in paths:
        folder = folders(path)[0]
        for norm in errors.prefixes(Survey(survey.codebase, survey.family, survey.members[folder])):
            if norm.way:
                yield f"they begin with {code(norm.way + ':')}", norm, path


def _tests(survey: Survey, nearest: list[str]) -> Iterator[_Advice]:
    for path in nearest:
        ways = {
            test: f"{code(name)}, {testing.place_of(test)}" for test in survey.tests if (name := testing.name_of(test))
        }
        near = Census(CodeSite(test, 1, "", way) for test, way in ways.items()).nearest(path)
        if path in ways and ways[path] == near.way and not survey.forms.places_tests:
            case = idioms_of(survey.codebase.packs, survey.family).case_line
            first = next((number for number, text in enumerate(survey.codebase.lines(path), 1) if case.search(text)), 0)
            following = [site._replace(line=first) if site.path == path else site for site in near.following]
            if first:
                yield near.way, Norm(near.way, near.scope, following, near.departing), path
        # The case of tests' names is worth a word only where it is not that of the source's.
        tests = [
            CodeSite(path, line, match[1]) for line, match in survey.text_matches(survey.forms.test_function, path)
        ]
        cases = commonest(path, [site._replace(way=case) for site in tests if (case := case_of(site.word))])
        in_source = Counter(case_of(symbol.name) for _, symbol in survey.definitions if symbol.kind != "class")
        if in_source[cases.way] < (1 - STRONG_SHARE) * (in_source.total() - in_source[""]):
            yield f"tests are named in {cases.way}, unlike the source", cases, path
