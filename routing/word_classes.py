"""Words that play the same part in a request, so that what the classifier learns of one holds for the others."""

from functools import cache

from ..codebase.files import words

_CLASSES = {
    "BUILD": "add implement create introduce support allow let make build expose enable integrate extend give put "
    "offer include wire accept store send show require enforce restrict use set fire emit "
    "paginate cache encrypt validate throttle retry sort hide disable translate document persist generate notify",
    "RESHAPE": "refactor split extract move restructure merge consolidate deduplicate rewrite simplify convert unify "
    "centralise centralize inline tidy clean",
    "REMOVE": "remove drop delete deprecate retire kill rip strip",
    "ALTER": "rename change flip turn become",
    "SWAP": "upgrade bump swap replace switch migrate ditch pin major release version deprecated unmaintained eol",
    "FAULT": "crash fail break broken wrong error bug hang stuck lost lose missing disappear vanish ignore blank empty "
    "twice duplicate stale incorrect weird odd flaky die throw panic freeze garbled gone regression failure reject",
    "CONTRAST": "but though although however yet still even anymore instead while whereas never despite",
    "FINE": "fine works correctly ok okay normal expected expect supposed used",
    "SOMETIMES": "sometimes occasionally randomly intermittently since suddenly keeps started",
    "TRACE": "explain walk trace follow understand describe tour clarify flow path journey lifecycle happen curious",
    "EVERY": "all every list each enumerate inventory everything everywhere places overview",
    "FEEL": "affect impact break depend rely reference consumer caller blast fallout ripple exposed reads writes",
    "WISH": "want like need should please wish",
    "FEASIBLE": "feasible possible realistic viable hard effort doable worth estimate assume tied stand",
    "KNOB": "option setting configurable flag env toggle optional config default field column endpoint button",
    "CHECK": "review audit check critique scan vet inspect",
    "DIFF": "diff branch pr changes commit staged uncommitted patch",
    "HAZARD": "secure security safe vulnerable vulnerability injection xss csrf ssrf idor",
    "SLOW": "slow sluggish forever seconds performance laggy",
    "TINY": "typo spelling colour color blue red green comment readme label wording padding font whitespace",
    "CHAT": "hi hello hey thanks thank yes yep nope great cool nice morning bye sorry lgtm",
    "LIBRARY": "library package dependency lib sdk imports upstream changelog",
}


@cache
def classes_by_stem() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for name, members in _CLASSES.items():
        for stem in dict.fromkeys(words.stems(member)[0] for member in members.split()):
            found[stem] = (*found.get(stem, ()), name)
    return found
