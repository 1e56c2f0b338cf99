"""What a name says about the record that bears it.

A *noun* is the stems of a name, less those that say nothing about which record is meant: `findAllBlogPosts`,
`blog_post_repository` and `CreateBlogPostDto` all give `("blog", "post")`.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from ....codebase.files.words import stems

Noun = tuple[str, ...]

_FILLERS = frozenset(
    stems(
        """
        self this cls the a an my new old current existing selected updated created saved found own
        get find fetch load read select first last one many all by id pk or 404 fail unique with from to for of in
        create update upsert insert save store persist add put patch edit fill force bulk set where filter exclude
        order paginate query object obj instance record row item data result value list model entity repo repository
        dto input out schema serializer form request req response res payload service manager db tx session props dot
        generic mixin base
        """
    )
)
# What has such a name is no stored record, whatever its members are called.
_NO_RECORD = re.compile(
    r"(?i)(^|[._$])(req|request|body|query|params?|form|args|config|conf|cfg|settings?|env|opt(ion)?s?|e|err(or)?"
    r"|exc(eption)?|window|document|location|target|el|element|route|router|file|field|widget|meta|app|context"
    r"|res(p|ponse|ult)?|data|json)$"
)


@lru_cache(maxsize=20_000)
def noun_of(name: str) -> Noun:
    return tuple(stem for stem in stems(name) if stem not in _FILLERS and not stem[-1].isdigit())


def names_in(chain: str) -> list[str]:
    """From the end, up to the first that is a noun and no call: `team.members.first()` speaks of members alone."""
    found: list[str] = []
    for part in reversed(chain.split(".")):
        name = re.split(r"[(\[]", part)[0]
        if noun_of(name) or name[:1].isupper():
            found.append(name)
            if "()" not in part:
                break
    return found


def are_alike(nouns: Iterable[Noun], others: Iterable[Noun]) -> bool:
    """A `station` may be a `RadioStation`, but a `TeamMember` is no `ProjectMember`."""
    others = list(others)
    return any(one[-len(other) :] == other[-len(one) :] for one in nouns for other in others if one and other)


def is_no_record(chain: str) -> bool:
    return _NO_RECORD.search(chain.rstrip("()[]")) is not None
