"""Reading one file for what it declares about models."""

from functools import lru_cache

from ...libraries.file_names import FileNames
from ...libraries.format.calls import WordSet
from ...libraries.loading import Packs
from ...libraries.orms import Orm, orms
from ...syntax import ir
from ...syntax.analysis import Analysis, Tree
from .classes import declared_by
from .declared import Declarations
from .definitions import Definitions
from .eager import eager_loading


@lru_cache(maxsize=50)
def modelling(packs: Packs, family: str) -> list[Orm]:
    """The ORMs that have models."""
    return [orm for orm in orms(packs, family) if orm.models.model_fields_set]


@lru_cache(maxsize=50)
def _telling_names(packs: Packs, family: str) -> WordSet:
    """Only calls of these names say anything outside a class's fields."""
    entries = (
        entry
        for syntax in (orm.models for orm in modelling(packs, family))
        for entry in (
            *syntax.definitions,
            *syntax.automated_by,
            *(one for one in syntax.relations if one.form == "statement"),
        )
    )
    return WordSet(name for entry in entries for name in entry.last_names) | eager_loading(packs, family).methods


def _declarations(tree: Tree, packs: Packs) -> Declarations:
    if not (known := modelling(packs, tree.family)):
        return Declarations()
    names, eager, telling = (
        FileNames(tree, packs),
        eager_loading(packs, tree.family),
        _telling_names(packs, tree.family),
    )
    classes, calls, assignments = list[ir.Type](), list[ir.Call](), list[ir.Assign]()
    for node in ir.everything(tree.root):
        if type(node) is ir.Call:
            callee = node.callee
            if (callee.name if type(callee) is ir.Member else callee.id if type(callee) is ir.Name else "") in telling:
                calls.append(node)
        elif type(node) is ir.Assign:
            assignments.append(node)
        elif type(node) is ir.Type and node.kind != "alias":
            classes.append(node)
    classes.sort(key=lambda kind: kind.line)
    definitions = Definitions(names, assignments if calls else [], classes)
    for call in sorted(calls, key=lambda call: call.line):
        for orm in known:
            definitions.read(call, orm)
    automatic = [entry for orm in known for entry in orm.models.automated_by]
    bases = (base for kind in classes for base in kind.bases)
    nested = {path for call in calls if type(call.callee) is ir.Member for path in eager.loaded_by(call) if "." in path}
    return Declarations(
        tuple(declared_by(kind, known, names, eager) for kind in classes),
        tuple(definitions.made),
        tuple(definitions.added),
        tuple(sorted(nested)),
        any(names.first(automatic, call.callee) for call in calls)
        or any(entry.match(base, str) for base in bases for entry in automatic),
    )


DECLARED = Analysis("models", Declarations, _declarations, takes_packs=True)
