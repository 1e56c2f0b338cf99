"""Places in files, written briefly."""

from collections import defaultdict

from ..codebase.files.evidence import Evidence
from ..config.wording import code, listed


def places(paths: list[str], evidence: list[Evidence], most: int) -> str:
    lines: defaultdict[str, list[int]] = defaultdict(list, {path: [] for path in paths})
    for place in evidence:
        lines[place.path].append(place.line)
    return listed((code(_with_lines(path, numbers, most)) for path, numbers in lines.items()), most)


def _with_lines(path: str, numbers: list[int], most: int) -> str:
    distinct = sorted(set(numbers))
    shown = [str(number) for number in distinct[:most]]
    if len(distinct) > most:
        shown.append("\u2026")
    return f"{path}:{','.join(shown)}" if shown else path
