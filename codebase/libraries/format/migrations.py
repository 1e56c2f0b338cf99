"""The tool that writes a database's migrations."""

from .entry import Entry
from .texts import Text, Texts


class Revisions(Entry):
    """The variables in which a migration has its own id and that of the one before it."""

    own: Text
    previous: Text


class Migrations(Entry):
    # Writes the next one, which is called `{name}`.
    command: str = ""
    # The latest migration is this tool's when its path or its text has one of these.
    signs: Texts = ()
    # Folders whose numbered SQL files are migrations, besides those that are named for that.
    folders: Texts = ()
    # For files that are in no order.
    revisions: Revisions | None = None
