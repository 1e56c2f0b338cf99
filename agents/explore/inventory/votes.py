"""What search makes of a question: a vote on each list, and the best functions for when no list fits.

A name can fit by accident, as `build_prompt_cache` fits "send a prompt". Search reads whole files and their history, so
it errs in other ways, and a list that both speak for is seldom wrong.
"""

from statistics import fmean

from ....codebase.codebase import Codebase
from ....codebase.files.roles import is_tooling
from ....codebase.search.matches import explain
from ....codebase.search.query import parse_query
from ....codebase.search.ranking import rank
from .listing import Listing, Member
from .question import Question

# The file at this rank has half the standing of the first.
_HALF_STANDING = 8
# Search prefers where a thing is made to where it is used, so beyond this mean standing a higher one proves no more.
_ENOUGH = 0.5
_FILES_RANKED, _LEADING_FILES, _FILES_SHOWN = 40, 3, 6


class Votes:
    def __init__(self, question: Question, codebase: Codebase) -> None:
        """Search is given only the terms, since "list" and "places" would rank files of their own."""
        text = " ".join(term.label for term in question.terms if len(term.own) == 1)
        self._codebase = codebase
        self._ranking = rank(codebase, parse_query(text), ("source", "template"), _FILES_RANKED)
        paths = [path for path in self._ranking.scores if question.covers(path) and not is_tooling(path)]
        self._standings = {path: _HALF_STANDING / (_HALF_STANDING + at) for at, path in enumerate(paths)}

    def support(self, listing: Listing) -> float:
        """From 0 to 1: how high search ranks the members' files, and the file that defines the list."""
        own = [member.path for member in listing.members if not member.aside] or listing.paths
        standings = sorted((self._standings.get(path, 0.0) for path in dict.fromkeys(own)), reverse=True) or [0.0]
        defining = self._standings.get(listing.definition.path, 0.0) if listing.definition else standings[0]
        return min(1.0, fmean((fmean(standings), fmean(standings[:_LEADING_FILES]), defining)) / _ENOUGH)

    def best_functions(self) -> list[Member]:
        matches = (explain(self._codebase, self._ranking, path) for path in list(self._standings)[:_FILES_SHOWN])
        members: list[Member] = []
        for match in matches:
            members += [Member(symbol.qualified, match.path, symbol.line, ()) for symbol in match.symbols]
            if not match.symbols and match.file.evidence:
                members.append(Member("", match.path, match.file.evidence.line, ()))
        return members
