"""Where the chosen specialists would look, which is how they steer the research."""

from pydantic import BaseModel

from ...config.patterns import matches
from ...config.specialists import Catalogue
from .cards import Specialist
from .selection import Surroundings

# A named technology, a phone or the working directory says where a task is. A word such as "page" only hints.
SURELY_NOT, LESS_LIKELY = 0.4, 0.85


class Area(BaseModel):
    specialist: str
    patterns: tuple[str, ...]
    folders: tuple[str, ...] = ("",)
    # Other projects within those folders.
    apart: tuple[str, ...] = ()
    # For the part of a repository that the task is in: what source files elsewhere count for.
    # None for a kind of file to look at as well.
    elsewhere: float | None = None

    def holds(self, path: str) -> bool:
        return path.startswith(self.folders) and not path.startswith(self.apart) and matches(self.patterns, path)


def areas(chosen: list[Specialist], catalogue: Catalogue, around: Surroundings) -> list[Area]:
    """Only leaders steer. Where all of a repository's stacks lead, none is favoured."""
    leaders = [
        catalogue.specialists[specialist.name]
        for specialist in chosen
        if specialist.role == "primary" and specialist.name in catalogue.specialists
    ]
    stacks = {name: places for name, places in around.survey.present.items() if catalogue.specialists[name].side}
    named = {specialist.name for specialist in chosen if specialist.has("mention")}
    found: list[Area] = []
    for profile in leaders:
        if profile.looks_at:
            found.append(Area(specialist=profile.name, patterns=profile.looks_at))
        if profile.name in stacks and stacks.keys() - {leader.name for leader in leaders}:
            own = [place.folder for place in stacks[profile.name]]
            own = [folder for folder in own if folder.startswith(around.project)] or own
            others = {place.folder for places in stacks.values() for place in places}.difference(own)
            apart = tuple(sorted(folder for folder in others if folder.startswith(tuple(own))))
            is_sure = profile.side == "mobile" or around.project or profile.name in named
            patterns = profile.files + profile.code
            found.append(
                Area(
                    specialist=profile.name,
                    patterns=patterns,
                    folders=tuple(own),
                    apart=apart,
                    elsewhere=SURELY_NOT if is_sure else LESS_LIKELY,
                )
            )
    return found
