"""The answer to a request for a whole list.

The code's structure proposes lists: the operations that clients can call, the uses of a function or of a library's
capability, the subclasses of a base, the entries of a table, the files of a folder. `fit` scores each against the
question's words, `votes` by how search ranks its members, and `narrowing` keeps the members that meet the condition.
The best is given with the rule that made it. Words choose the list, but never its members, unless the summary says so.
"""

from .choosing import inventory

__all__ = ["inventory"]
