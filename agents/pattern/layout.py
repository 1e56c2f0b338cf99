"""Layout: where each kind of code lives, and what the classes of one kind extend."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence

from ..core.conventions import UNANIMOUS, CodeSite, Norm, split
from .classes import Classes
from .survey import Survey

# One file or two that hold all of a kind are a module, and no place where others have to go.
HOME_FILES = 3


def homes(survey: Survey, members: Sequence[CodeSite]) -> Iterator[Norm]:
    """The folders and kinds of file that hold most of `members`."""
    if len(members) < UNANIMOUS:
        return
    for home, count in Counter(group for site in members for group in survey.groups(site.path)).most_common():
        if count <= len(members) / 2:
            return
        norm = split(home, "", members, lambda site, home=home: home in survey.groups(site.path))
        if not home or norm.files < HOME_FILES:
            continue
        yield norm
        if home.startswith("**/") and home.endswith("/"):
            # A small module may do without subfolders. One that has this subfolder has no such excuse.
            modules = tuple({posixpath.dirname(posixpath.dirname(site.path)) + "/" for site in norm.following})
            yield Norm(home, "", norm.following, [site for site in norm.departing if site.path.startswith(modules)])


def base_in(survey: Survey, classes: Classes, group: str) -> Norm:
    """Files hold helpers too, so each is judged by the class that comes closest to what the others have."""
    files = [own for path in survey.members[group] if (own := classes.by_file.get(path))]
    if len(files) <= len(survey.file_sites(survey.members[group])) / 2:
        # These are files of functions, and their classes are helpers.
        files = []
    inherited = (dict.fromkeys(base for site in own for base in classes.ancestors[site]) for own in files)
    counts = Counter(base for bases in inherited for base in bases)
    base = max(counts, key=counts.__getitem__, default="")
    mains = [max(own, key=lambda site: (base in classes.ancestors[site], classes.lengths[site])) for own in files]
    return split(base, group, mains, lambda site: base in classes.ancestors[site])
