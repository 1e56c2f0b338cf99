"""A chosen forest in words: its summary, its sections, its code, and what it could not follow."""

from collections.abc import Iterator

from ....codebase.codebase import Codebase
from ....codebase.files.layers import layer_of
from ....codebase.web.hops.units import GAPS, Hop, Unit
from ....config.wording import code, listed
from ...core.excerpts import excerpt
from ...core.results import Claim, Excerpt, Observation
from .forest import Forest
from .nodes import Nodes, name_of
from .region import AS_WELL, NEARLY_AS_WELL, Region

_STOPS, _EXCERPT_LINES, _MOST_GAPS, _OTHER_WAYS, _OFF_CHAIN, _WORDS_LACKING = 3, 8, 3, 3, 3, 3
# The prize from which a unit is worth a word, and the share of the request's words that ends a way at a long one.
_TELLING, _MORE_WORDS, _HELPER_LINES = 0.25, 0.05, 25
# What each neighbour on the chain adds to a unit's claim to be its heart.
_SUPPORT, _MOST_SUPPORT = 0.075, 10


class Telling:
    def __init__(self, forest: Forest, runner_up: Forest | None, region: Region, codebase: Codebase) -> None:
        self._forest, self._region, self._graph, self._codebase = forest, region, region.graph, codebase
        self._runner_up, self._nodes = runner_up, Nodes(forest, region, codebase)
        self._heart = max(forest.first_trunk, key=self._centrality)

    def claims(self, *, is_guess: bool) -> list[Claim]:
        """Two trees stand in the order in which the request speaks of them."""
        roots = sorted(self._forest.roots, key=self._lean)
        headings = ["Chain"] if len(roots) == 1 else ["Chain, first part", "Chain, second part"]
        claims = [node for part in zip(roots, headings, strict=True) for node in self._nodes.tree(*part)]
        claims += self._other_ways()
        named = self._nodes.named
        if self._runner_up:
            nodes = Nodes(self._runner_up, self._region, self._codebase)
            claims += nodes.tree(self._runner_up.roots[0], "Or, with the same words")
            named = named | nodes.named
        for unit in self._region.rivals(named, NEARLY_AS_WELL if is_guess else AS_WELL)[:_OFF_CHAIN]:
            evidence = [self._codebase.evidence(unit.path, unit.line)]
            claims.append(
                Claim(heading="Off the chain, with the same words", text=self._start(unit), evidence=evidence)
            )
        return claims

    def summary(self, *, is_guess: bool) -> str:
        if not is_guess:
            return f"The way {self._way()}."
        lacking = self._region.relevance.lacking(self._forest.hops)[:_WORDS_LACKING]
        quoted = listed(f'"{word}"' for word in lacking)
        return f"The nearest way found {self._way()}." + (f" It lacks {quoted} from your request." if lacking else "")

    def excerpts(self) -> list[Excerpt]:
        """Where the heart hands on, and then where the trunk crosses a gap or leaves the program."""
        forest, heart, ends = self._forest, self._heart, self._graph.ends
        onward = sorted(forest.below(heart), key=lambda hop: hop.target not in forest.trunk)
        places = [(heart, next((place.line for place in (*onward, *ends.effects(heart))), heart.line))]
        others = [unit for unit in forest.trunk if unit != heart]
        places += [(unit, hop.line) for unit in others for hop in forest.below(unit) if self._is_crossing(hop)]
        places += [(unit, effect.line) for unit in reversed(others) for effect in ends.effects(unit)]
        return [excerpt(unit.path, line, self._codebase, _EXCERPT_LINES) for unit, line in places[:2]]

    def unfollowed(self) -> list[Observation]:
        roots, gaps = self._forest.roots, list[tuple[str, Unit, int]]()
        if len(roots) > 1 and not self._forest.handover:
            gaps.append(("No call was found that joins the two parts.", roots[1], roots[1].line))
        for root in roots:
            is_served = root.kind == "function" and layer_of(root.path) != "clients"
            if is_served and not self._graph.ends.entry(root) and not self._graph.into(root):
                gaps.append((self._uncalled(root), root, root.line))
        for unit in self._forest.trunk:
            for line, what in self._graph.loose_ends(unit):
                gaps.append((f"{name_of(unit)} sends {code(what)}, and its receiver was not found.", unit, line))
        evidence = self._codebase.evidence
        return [Observation(text=text, evidence=[evidence(unit.path, line)]) for text, unit, line in gaps[:_MOST_GAPS]]

    def _uncalled(self, root: Unit) -> str:
        occurrences = self._graph.units[root.path].occurrences.get(root, ())
        if line := next((one.line for one in occurrences if one.kind == "decorator"), 0):
            decorator = code(self._codebase.evidence(root.path, line).quote)
            return f"No caller of {name_of(root)} was found. It may be run through {decorator}."
        return f"No caller of {name_of(root)} was found. A framework may call it."

    def _way(self) -> str:
        """From the root through the heart to the end that matters most. Only the heart has its path, to stand out."""
        forest, heart = self._forest, self._heart
        ways = (forest.way_to(unit) for unit in forest.hops if not forest.below(unit))
        way = self._to_what_matters(max((way for way in ways if heart in way), key=self._interest))
        said = {unit: name_of(unit) for unit in way} | {way[0]: self._start(way[0])}
        said[heart] += f" in {code(heart.path)}"
        end = said[way[-1]] + self._what_then(way)
        if len(way) == 1:
            return f"starts at {end}"
        middle = way[1:-1]
        stops = sorted(middle, key=lambda unit: (unit != heart, not self._crosses(unit), -self._region.prize(unit)))
        through = listed(said[unit] for unit in middle if unit in stops[:_STOPS])
        return f"leads from {said[way[0]]}{f' through {through}' if through else ''} to {end}"

    def _start(self, unit: Unit) -> str:
        return f"{name_of(unit)} ({entry})" if (entry := self._nodes.entry(unit)) else name_of(unit)

    def _what_then(self, way: list[Unit]) -> str:
        """The effect at its end. A short way tells little, and so it goes on with the main callees."""
        if does := self._nodes.does(way[-1]):
            return f", which {does}"
        onward = self._forest.below(way[-1]) if len(way) <= _STOPS else []
        best = sorted(onward, key=self._nodes.weight, reverse=True)[:_STOPS]
        uses = listed(name_of(hop.target) for hop in onward if hop in best)
        return f", which uses {uses}" if uses else ""

    def _to_what_matters(self, way: list[Unit]) -> list[Unit]:
        """Without the helpers and the side effects at its end."""
        region, coverage = self._region, self._region.relevance.coverage
        while (last := way[-1]) != self._heart:
            is_akin = max(region.prize(last), region.likeness(last, self._forest.topic)) >= _TELLING
            is_step = self._crosses(last) or self._nodes.does(last)
            adds_words = last.end - last.line > _HELPER_LINES and coverage(way) - coverage(way[:-1]) >= _MORE_WORDS
            if (is_step and (is_akin or last in self._forest.trunk)) or adds_words or last in region.named:
                break
            way = way[:-1]
        return way

    def _other_ways(self) -> Iterator[Claim]:
        """Words chose one way to the heart among several. The last unit at which they meet has the others."""
        forest, prize = self._forest, self._region.prize
        for unit in reversed(forest.way_to(self._heart)):
            others = [hop for hop in self._graph.into(unit) if hop.source not in forest.hops and hop.kind != "inner"]
            others = [hop for hop in others if hop.source.kind in ("function", "handler") and hop.kind != "class"]
            if arrival := forest.hops[unit]:
                others = [hop for hop in others if hop.case == arrival.case]
            if others:
                others.sort(key=lambda hop: -prize(hop.source) - self._region.step(hop).carries / 2)
                callers = listed((name_of(hop.source) for hop in others), _OTHER_WAYS - 1)
                yield Claim(
                    heading="Other ways in",
                    text=f"{name_of(unit)} is also reached from {callers}.",
                    evidence=[self._codebase.evidence(hop.source.path, hop.line) for hop in others[:_OTHER_WAYS]],
                )
                return

    def _interest(self, way: list[Unit]) -> tuple[int, bool, float]:
        on_trunk = sum(unit in self._forest.trunk for unit in way)
        return on_trunk, bool(self._nodes.does(way[-1])), sum(map(self._region.prize, way))

    def _crosses(self, unit: Unit) -> bool:
        hop = self._forest.hops[unit]
        return hop is not None and hop.kind in GAPS

    def _is_crossing(self, hop: Hop) -> bool:
        return hop.kind in GAPS and hop.target in self._forest.trunk

    def _lean(self, root: Unit) -> float:
        tree = [unit for unit in self._forest.hops if self._forest.way_to(unit)[0] == root]
        is_writer = self._forest.handover is not None and self._forest.handover.writer in tree
        return sum(map(self._region.relevance.lean, tree)) / len(tree) - is_writer

    def _centrality(self, unit: Unit) -> float:
        """A relevant unit where the chain forks, and with more of the chain in its file."""
        forest, prize = self._forest, self._region.prize
        beside = sum(1 + prize(other) / _TELLING for other in forest.hops if other.path == unit.path)
        support = min(beside, _MOST_SUPPORT) + min(len(forest.below(unit)), _STOPS)
        edge = 1.0 if layer_of(unit.path) == "clients" else _TELLING if forest.hops[unit] is None else 0.0
        return prize(unit) + _SUPPORT * support - edge
