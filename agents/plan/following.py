"""The plan for something new that has a sibling: an edit at each site of the sibling's way, layer by layer."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from ...codebase.codebase import Codebase
from ...codebase.files import words
from ...codebase.files.layers import LAYERS, layer_of
from ...codebase.files.roles import is_changelog, role_of
from ...codebase.search.members import holds_settings
from ...codebase.search.ranking import Ranking
from ...codebase.search.spellings import spells
from ...codebase.syntax.facts import Symbol
from ...config.wording import code, counted, listed
from ..core.excerpts import excerpt
from ..core.focus import Focus
from ..core.focus.new_things import first_line
from ..core.focus.sibling import nearness
from ..core.focus.way import Site, Way, is_distinct
from ..core.results import Answer, Certainty, Step
from . import history
from .draft import Draft, holders_of, inside, migration, names_of, places_at
from .options import column_or_document

_EDITS, _LEAST_EDITS, _OWN_FILES, _OTHER_FILES = 8, 4, 5, 2
# Of search's files, those this near the top are likely to be where the new thing takes effect.
_NEAR_THE_TOP = 0.5
# The chance of being changed from which the summary names such a file.
_TAKES_EFFECT = 0.35
_EXCERPT_LINES = 6
_SORT_WORD = re.compile(r"(?i)\s+(field|column|attribute|property|flag)$")
# Without such a word, "a token per monitor" only suggests a field.
_SAYS_STORED = re.compile(r"(?i)\b(field|column|attribute|property|date|flag|option|setting|configurable)\b")
_LICENCES = re.compile(r"(?i)licen[cs]|notice|attribution")
_VARIANT = r"(Base|Create|Update|Public|In|Out|Dict|Schema|\w+Request)$"


class Following:
    def __init__(self, focus: Focus, way: Way, ranking: Ranking, codebase: Codebase) -> None:
        self._focus, self._way, self._codebase = focus, way, codebase
        self._near, self._name = nearness(ranking, codebase), code(way.name)
        self._said = {stem for term in focus.subject.terms for stem in term.own} - set(words.stems(way.name))
        self._copied = [path for path in way.own if role_of(path) != "test" and first_line(path, codebase)]
        # Where the new thing has files already, the task is to give it something that the sibling has.
        self._exists = any(way.own[path] in codebase.files for path in self._copied)
        self._copied.sort(key=lambda path: -self._near.get(way.own[path] or "", 0.0))
        sites = self._lacking() if self._exists else way.sites
        self._sites = [site for site in sites if not (codebase.is_migration(site.path) or is_changelog(site.path))]
        self._edits, self._others = self._chosen()

    def draft(self) -> Draft:
        way, codebase = self._way, self._codebase
        first = self._edits[0] if self._edits else Site(way.path, (way.line,), 1.0)
        steps = [self._edit(first)] if self._edits or not way.own else []
        steps += [*self._variants(), *self._migration(), *self._own_files(), *map(self._edit, self._edits[1:])]
        shown = [first, *[site for site in self._edits[1:] if layer_of(site.path) != layer_of(first.path)][-1:]]
        nearest = f"{'the nearest' if way.is_alike else 'a typical'} {way.sort or 'one of its sort'}"
        answer = Answer(
            summary=self._summary(first),
            certainty=self._certainty(),
            excerpts=[excerpt(site.path, self._line(site), codebase, _EXCERPT_LINES) for site in shown],
            advice=""
            if way.is_named or not way.name
            else f'{self._name} is {nearest}. Say "like X" to follow another.',
        )
        return Draft(answer, [*steps, *self._configuration()])

    def afterwards(self) -> Iterator[Step]:
        """What matters less than the code that search finds."""
        if others := self._others:
            evidence = [place for site in others for place in places_at(site.path, site.lines[:1], self._codebase)]
            action = f"See whether it is needed where else the code has {self._name}."
            yield Step(action=action, paths=[site.path for site in others], evidence=evidence)
        yield from self._beside(f"Document it beside {self._name}.", "docs")
        yield from self._beside(f"Add its texts beside those for {self._name}.", "translation")
        way = self._way
        tests = [path for path in way.own if role_of(path) == "test" and first_line(path, self._codebase)]
        if tests and way.new_name and not self._exists:
            new = [path for test in tests if (path := way.own[test]) and path not in self._codebase.files]
            yield Step(action=f"Write its tests on the model of those for {self._name}.", paths=tests, new_paths=new)
        yield from history.introduction(self._codebase.history, way)

    def _chosen(self) -> tuple[list[Site], list[Site]]:
        """The sites that get a step, the first edit first and then by layer, and those that there is no room for."""
        way, near = self._way, self._near
        sites = [site for site in self._sites if role_of(site.path) in ("source", "template")]
        sites = [site for site in sites if not self._codebase.facts(site.path).generated]
        sites = list(filter(self._matters, sites))
        sites.sort(key=lambda site: (site.path != way.path, -near.get(site.path, 0.0) - site.company / 2))
        elsewhere = [path for path in near if near[path] >= _NEAR_THE_TOP and path not in way.paths]
        room = max(_LEAST_EDITS, _EDITS - len(self._copied[:_OWN_FILES]) - len(elsewhere) // 2)
        sure = [site for site in sites if site.is_listing or site.path in near or len(sites) <= _LEAST_EDITS][:room]
        ordered = [*sure[:1], *sorted(sure[1:], key=lambda site: LAYERS.index(layer_of(site.path)))]
        return ordered, [site for site in sites if site not in sure]

    def _matters(self, site: Site) -> bool:
        """What only uses a sibling that the request did not choose has no reason to use the new thing."""
        way, near = self._way, self._near.get(site.path, 0.0)
        if site.is_listing or (way.sort == "field" and near >= _NEAR_THE_TOP / 2):
            return True
        # A word may mean something else in a file that has no peer and nothing of the request.
        is_doubtful = way.is_named and len(words.parts(way.name)) == 1 and not (site.company or near)
        return (way.is_named or bool(way.own)) and not (is_doubtful and len(way.sites) > _LEAST_EDITS)

    def _lacking(self) -> list[Site]:
        """The lines of functions that name the sibling and not the new thing, best those with the request's words."""
        codebase, found = self._codebase, list[tuple[Site, Site]]()
        for site in self._way.sites:
            text, lacking, worded = codebase.lines(site.path), list[int](), list[int]()
            for line in site.lines:
                holder = codebase.outline(site.path).symbol_at(line)
                around = text[holder.line - 1 : holder.end] if holder and holder.end > holder.line else text
                if not spells(self._way.new_name, "\n".join(around)):
                    lacking.append(line)
                    worded += [line] if holder and self._shared(holder) else []
            found.append((replace(site, lines=tuple(lacking)), replace(site, lines=tuple(worded))))
        return [worded for _, worded in found if worded.lines] or [lacking for lacking, _ in found if lacking.lines]

    def _edit(self, site: Site) -> Step:
        codebase, way = self._codebase, self._way
        holders = self._holders(site)
        new, beside = way.new_name or "it", f" beside {self._name}" if way.name else ""
        if site.is_listing or not way.name:
            edit = f"Add {new}{beside}"
        else:
            edit = f"Handle {new} like {self._name}" if way.is_named else f"Add {new}{beside}, if it is needed,"
        action = f"{edit}{inside(holders)}".removesuffix(",") + "."
        if self._near.get(site.path, 0.0) >= _NEAR_THE_TOP and way.sort != "field" and not self._exists:
            worded = (symbol for match in self._focus.matches if match.path == site.path for symbol in match.symbols)
            better = takewhile(lambda symbol: symbol not in holders, worded)
            others = [symbol for symbol in better if symbol.kind in ("function", "method") and self._shared(symbol) > 1]
            action += f" It may also concern {names_of(others)}." if others else ""
        evidence = places_at(site.path, site.lines, codebase)
        is_logic = any(holder.kind in ("function", "method") for holder in holders[:1])
        copies = places_at(site.path, [holders[0].line], codebase) if is_logic else []
        return Step(action=action, paths=[site.path], evidence=evidence, copies=copies)

    def _own_files(self) -> Iterator[Step]:
        way, codebase = self._way, self._codebase
        copied = self._copied[:_OWN_FILES]
        copies = [place for path in copied for place in places_at(path, [first_line(path, codebase)], codebase)]
        if self._exists:
            theirs = [path for own in copied if (path := way.own[own]) and path in codebase.files]
            action = f"Give the files of {way.new_name} what their counterparts for {self._name} have."
            yield Step(action=action, paths=theirs, copies=copies)
        elif copied:
            more = f", which has {len(self._copied)} files of its own" if len(self._copied) > len(copied) else ""
            new = [path for own in self._copied if (path := way.own[own]) and path not in codebase.files]
            action = f"Write {way.new_name or 'its own code'} on the model of {self._name}{more}."
            yield Step(action=action, paths=copied, new_paths=new, copies=copies)

    def _variants(self) -> Iterator[Step]:
        """The classes that are named for a field's owner are likely to repeat its fields."""
        way, outline = self._way, self._codebase.outline(self._way.path)
        owner = outline.symbol_at(way.line) if way.sort == "field" else None
        listing = holders_of(way.path, self._edits[0].lines, self._codebase) if self._edits else []
        named = [s for s in outline.symbols if owner and re.match(re.escape(owner.name) + _VARIANT, s.name)]
        if variants := [symbol for symbol in named if symbol not in listing]:
            evidence = places_at(way.path, (symbol.line for symbol in variants), self._codebase)
            yield Step(
                action=f"Decide whether {names_of(variants)} should have it too.", paths=[way.path], evidence=evidence
            )

    def _migration(self) -> Iterator[Step]:
        way, task, codebase = self._way, self._focus.task, self._codebase
        named = [site.path for site in way.sites if codebase.is_migration(site.path)]
        if self._exists or not (named or way.sort == "field"):
            return
        owner = codebase.outline(way.path).symbol_at(way.line) if way.sort == "field" else None
        thing = _SORT_WORD.sub("", task.thing) if way.sort == "field" else ""
        name = way.new_name or (f"{owner.parent or owner.name} {thing}" if owner and thing else thing)
        why = f"{self._name} has one" if named else "if it is stored"
        stored = next((site.path for site in self._edits if layer_of(site.path) == "storage"), way.path)
        for step in migration(stored, name, why, codebase):
            yield step.model_copy(update={"options": column_or_document(way.path, owner, codebase) if owner else []})

    def _configuration(self) -> Iterator[Step]:
        if self._way.sort in ("setting", "option") or self._way.own:
            yield from self._beside(f"List it beside {self._name} in the files that configure it.", "config", "other")

    def _beside(self, action: str, *roles: str) -> Iterator[Step]:
        sites = [site for site in self._sites if role_of(site.path) in roles and site.path != self._way.path]
        sites = [site for site in sites if self._matters(site) or (self._way.own and roles != ("docs",))]
        sites = [site for site in sites if not _LICENCES.search(site.path)]
        sites.sort(key=lambda site: (site.path.count("/"), -site.company))
        if sites := sites[: 1 if roles == ("translation",) else _OTHER_FILES]:
            evidence = [place for site in sites for place in places_at(site.path, site.lines[:1], self._codebase)]
            yield Step(action=action, paths=[site.path for site in sites], evidence=evidence)

    def _summary(self, first: Site) -> str:
        way = self._way
        where = f"{inside(self._holders(first)[:1])} in {code(first.path)}"
        if not way.name:
            return f"Add it{where}. No field there shows which other files it has to reach."
        if way.own and not self._edits:
            copied = code(self._copied[0] if self._copied else way.path)
            if self._exists:
                return f"{way.new_name} is there already: compare {code(way.own[self._copied[0]] or '')} with {copied}."
            return f"Write {way.new_name or 'it'} on the model of {copied}."
        verb = "The best guess is to add" if self._certainty() == "guess" else "Add"
        lead = f"{verb} {way.new_name or 'it'} beside {self._name}{where}"
        rest = self._edits[1:]
        layers = listed(layer_of(site.path) for site in rest)
        follow = f", and follow that through {counted(len(rest), 'more file')} ({layers})" if rest else ""
        if self._exists:
            return f"{way.new_name} is there already, and lacks what {self._name} has{where}."
        own = f" Its own code goes on the model of {code(self._copied[0])}." if self._copied else ""
        return f"{lead}{follow}.{own or self._effect()}"

    def _effect(self) -> str:
        """A setting is read somewhere else than its sibling is, and only words say where."""
        edited = {self._way.path, *(site.path for site in self._edits)}
        others = [match for match in self._focus.sources if match.path not in edited and match.score >= _TAKES_EFFECT]
        others = [match for match in others if not holds_settings(match.path)]
        if self._way.sort not in ("setting", "option") or not others:
            return ""
        where = f"{inside(others[0].symbols[:1])} in {code(others[0].path)}"
        return f" Going by the request's words, it may take effect{where}."

    def _certainty(self) -> Certainty:
        way = self._way
        agreeing = sum(self._near.get(path, 0.0) >= _NEAR_THE_TOP for path in way.paths)
        if way.is_named and len(self._edits) + len(self._copied) > 1 and (agreeing > 1 or way.sort == "option"):
            return "sure"
        # An ordinary word in one file may mean anything there.
        if way.is_named and len(way.paths) == 1 and not is_distinct(way.name, self._codebase):
            return "guess"
        # An "option" may be a setting as well, so a field needs search's support then.
        task = self._focus.task
        is_wanted = way.sort != "field" or (_SAYS_STORED.search(task.subject) and (agreeing or len(task.sorts) == 1))
        return "likely" if way.is_named or (way.is_alike and is_wanted) else "guess"

    def _holders(self, site: Site) -> list[Symbol]:
        holders = holders_of(site.path, [self._line(site), *site.lines], self._codebase)
        return [*holders[:1], *sorted(holders[1:], key=lambda holder: -self._shared(holder))]

    def _line(self, site: Site) -> int:
        return self._way.line if site.path == self._way.path and self._way.line in site.lines else site.lines[0]

    def _shared(self, symbol: Symbol) -> int:
        return len(self._said.intersection(words.stems(symbol.name)))
