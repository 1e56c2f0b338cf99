"""What walking a handler leaves behind, in the order in which it happens."""

from typing import Literal, NamedTuple

from ....core.conventions import CodeSite
from .values import Origins

How = Literal["reads", "refers", "changes"]


class Use(NamedTuple):
    key: str
    # The words of the key's whole name.
    name: str
    how: How
    # The kind that is queried, and where the key is held against another column than its id, that column's kind.
    table: str
    parent: str = ""
    # Whether the framework loads it for a handler's parameter.
    is_bound: bool = False


class Change(NamedTuple):
    """Records that were found earlier are written to or deleted."""

    keys: Origins
    table: str


class Scope(NamedTuple):
    """One query has conditions from several origins. That ties the keys which pick its rows, and no others."""

    origins: Origins
    table: str
    # The words of the columns that are held against the caller, where the code shows them.
    columns: frozenset[str] = frozenset()


class Tie(NamedTuple):
    origins: Origins
    columns: frozenset[str] = frozenset()
    # Where they only meet in code that cannot be read, that clears the key, but is no sign that others need a check.
    is_evident: bool = True
    # Whether it is a check by itself, and no part of a lookup.
    is_stated: bool = False


class Demand(NamedTuple):
    """The caller is asked for a role or a permission, and no record takes part."""

    label: str
    is_for_staff: bool


class Waiver(NamedTuple):
    """A call that would ask who is there is told not to."""

    option: str


class Arm(NamedTuple):
    """One way through a branch of the handler."""

    # What is common to the arms of one branch.
    branch: int
    position: int
    # `action`: each arm answers another request. `fallback`: it runs only if some other key was not sent.
    sort: Literal["action", "fallback", "plain"]


Fact = Use | Change | Scope | Tie | Demand | Waiver


class Event(NamedTuple):
    fact: Fact
    # The line in the handler, and that in the function which it calls, however deep.
    site: CodeSite
    inner: CodeSite
    arms: tuple[Arm, ...] = ()
