"""The models of all files, with what they inherit and with the other side of each relation."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from ....cache.keys import content_hash
from ...files.families import family_of
from ...program import Program
from ...semantic.sources import Definition
from ...semantic.templates import nearest
from ...syntax.facts import Symbol
from . import prisma
from .declarations import DECLARED, DJANGO, ELOQUENT, NARROWS, PRISMA, SQLALCHEMY, USER, Declared, QueryMethod, Relation
from .eager import ANY

_FAMILIES = {DJANGO: "python", SQLALCHEMY: "python", ELOQUENT: "php", PRISMA: "javascript"}
_CUSTOM_USER = re.compile(r"\bAbstract(Base)?User$")
# The library classes whose subclasses are models, even without a field of their own.
_BASES = {
    DJANGO: re.compile(rf"\bmodels\.Model$|{_CUSTOM_USER.pattern}"),
    ELOQUENT: re.compile(r"\b(Model|Authenticatable|Auth\.User|(Morph)?Pivot|Eloquent)$"),
}
_LIBRARY_USER = re.compile(r"^django\.contrib\.auth\.(models\.User|get_user_model\(\))$")
_DEFAULT_QUERY = "get_queryset"


@dataclass(eq=False)
class Model:
    name: str
    # Empty for a library's.
    path: str
    orm: str
    relations: dict[str, Relation] = field(default_factory=dict[str, Relation])
    # The model that each relation leads to. One that is not the repository's has no relations that are known.
    targets: dict[str, "Model"] = field(default_factory=dict[str, "Model"], repr=False)
    columns: frozenset[str] = frozenset()
    # The relations that are loaded with every row, and those that each of its managers loads.
    always: frozenset[str] = frozenset()
    managers: dict[str, frozenset[str]] = field(default_factory=dict[str, frozenset[str]])

    @property
    def by_default(self) -> frozenset[str]:
        return self.managers.get("objects", frozenset[str]())

    def relations_to(self, other: "Model") -> list[Relation]:
        return [relation for name, relation in self.relations.items() if self.targets[name] is other]


def is_schema(path: str) -> bool:
    return path.endswith(".prisma")


class Models:
    def __init__(self, program: Program, paths: list[str]) -> None:
        self._program = program
        files = {path: program.result(DECLARED, path) for path in paths if family_of(path) in ("python", "php")}
        self.automates = any(file.automates for file in files.values())
        # What may have been loaded with a row that came from an unknown place: any tail of a nested path.
        nested = [path.split(".") for file in files.values() for path in file.nested]
        self.perhaps_loaded = frozenset(".".join([*path[at:], ANY]) for path in nested for at in range(len(path) - 1))
        classes = [(path, declared) for path, file in files.items() for declared in file.classes]
        for path in filter(is_schema, program.files):
            classes += [(path, declared) for declared in prisma.declared(program.text(path))]

        self._classes = {(path, declared.name) for path, declared in classes}
        self._query_methods = defaultdict[str, list[QueryMethod]](list)
        for _, declared in classes:
            for method in declared.query_methods:
                self._query_methods[method.name].append(method)

        self.all: list[Model] = []
        self._defined: dict[tuple[str, str], Model] = {}
        self._namesakes = defaultdict[tuple[str, str], list[Model]](list)
        # The file that declares each relation, in which the name of its target has to be resolved.
        self._homes: dict[tuple[Model, str], str] = {}
        self._external: dict[tuple[str, str], Model] = {}
        self._custom_user: Model | None = None
        for path, declared in classes:
            self._add(path, declared)
        self.user = self._user()
        self._link_relations()

        self.manager_names = frozenset(name for model in self.all for name in model.managers)
        # The relations to many rows, by their name.
        self.many = defaultdict[str, list[tuple[Model, Relation]]](list)
        for model in self.all:
            for relation in model.relations.values():
                if relation.is_many:
                    self.many[relation.name].append((model, relation))
        # A class that is no model matters only where it can be taken for one.
        namesakes = sorted((path, name) for path, name in self._classes if (family_of(path), name) in self._namesakes)
        summary = [
            *map(_summary, self.all),
            namesakes,
            self._query_methods,
            sorted(self.perhaps_loaded),
            self.automates,
        ]
        self.digest = content_hash(ascii(summary).encode())

    def defined(self, path: str, name: str) -> Model | None:
        """The model that a class of a file is, if it is one."""
        return self._defined.get((path, name))

    def is_class(self, path: str, name: str) -> bool:
        """Whether a name at the top of a file is a class, and not a variable that may hold a model."""
        return (path, name) in self._classes

    def resolve(self, path: str, line: int, chain: str) -> Model | None:
        """The model that a name in the source means."""
        resolution = self._program.resolver.resolve(path, line, chain)
        for found in resolution.known:
            if found.symbol.kind == "class":
                return self.defined(found.path, found.symbol.name)
        if "." in resolution.library and resolution.library != chain:
            return self.of_library(resolution.library)
        return self.only_named(chain.rpartition(".")[2], family_of(path))

    def of_library(self, qualified_name: str) -> Model | None:
        return self.user if _LIBRARY_USER.match(qualified_name) else None

    def only_named(self, name: str, family: str) -> Model | None:
        """For a name that nothing resolves: the model that has it, if just one does."""
        namesakes = self._namesakes.get((family, name), [])
        return namesakes[0] if len(namesakes) == 1 else None

    def named(self, label: str, near: str, family: str) -> Model | None:
        """The model that a string such as `shop.Order` means: that of the app, or else the nearest of that name."""
        app, _, name = label.rpartition(".")
        by_path = {model.path: model for model in self._namesakes.get((family, name), [])}
        in_app = [path for path in by_path if app and f"/{app.replace('.', '/')}/" in f"/{path.removesuffix('.py')}/"]
        return by_path.get(nearest(in_app or list(by_path), near) or "")

    def is_scope(self, method: str) -> bool:
        return method in self._query_methods

    def loaded_by(self, method: str) -> frozenset[str]:
        """What a method of a manager, a queryset or a scope loads, with the methods that it calls."""
        names, paths = [method], set[str]()
        for name in names:
            for found in self._query_methods.get(name, ()):
                paths.update(found.loads)
                names += [called for called in found.calls if called not in names and called != _DEFAULT_QUERY]
        return frozenset(paths)

    def _add(self, path: str, declared: Declared) -> None:
        """Add a class if it is a model, with all that it inherits."""
        definition = Definition(path, Symbol(declared.name, "class", declared.line, declared.line))
        is_prisma = declared.orm == PRISMA
        lineage = [(path, declared)] if is_prisma else self._lineage(definition)
        library_bases = [] if is_prisma else self._program.resolver.hierarchy.library_bases(definition)
        orms = [ancestor.orm for _, ancestor in lineage if ancestor.orm]
        orms += [
            orm
            for orm, base in _BASES.items()
            if _FAMILIES[orm] == family_of(path) and any(map(base.search, library_bases))
        ]
        if not orms:
            return
        model = Model(declared.name, path, orms[0], managers={"objects": frozenset()} if orms[0] == DJANGO else {})
        for home, ancestor in reversed(lineage):
            self._inherit(model, home, ancestor)
        for name, relation in list(model.relations.items()):
            if relation.target.startswith(NARROWS):
                del model.relations[name]
                if wider := model.relations.get(relation.target.removeprefix(NARROWS)):
                    model.relations[name] = wider._replace(name=name)
                    self._homes[model, name] = self._homes[model, wider.name]
        self.all.append(model)
        self._defined[path, model.name] = model
        self._namesakes[_FAMILIES[model.orm], model.name].append(model)
        if any(map(_CUSTOM_USER.search, library_bases)):
            self._custom_user = self._custom_user or model

    def _inherit(self, model: Model, home: str, ancestor: Declared) -> None:
        for relation in ancestor.relations:
            back = relation.back.replace("%(class)s", model.name.lower())
            model.relations[relation.name] = relation._replace(back=back)
            self._homes[model, relation.name] = home
        model.columns |= frozenset(ancestor.columns)
        model.always |= frozenset(ancestor.always)
        model.managers |= {name: self._loaded_by_manager(home, classes) for name, classes in ancestor.managers}

    def _lineage(self, kind: Definition) -> list[tuple[str, Declared]]:
        """What a class and its ancestors declare, each with its file."""
        return [
            (path, declared)
            for path, symbol in (kind, *self._program.resolver.hierarchy.ancestors(kind))
            for declared in self._program.result(DECLARED, path).classes
            if (declared.name, declared.line) == (symbol.name, symbol.line)
        ]

    def _loaded_by_manager(self, path: str, classes: tuple[str, ...]) -> frozenset[str]:
        definitions = filter(None, (self._program.resolver.definition(path, 0, name) for name in classes))
        lineage = (declared for definition in definitions for _, declared in self._lineage(definition))
        starts = [method for declared in lineage for method in declared.query_methods if method.name == _DEFAULT_QUERY]
        called = (self.loaded_by(name) for method in starts for name in method.calls if name != _DEFAULT_QUERY)
        return frozenset(path for method in starts for path in method.loads).union(*called)

    def _user(self) -> Model | None:
        """Django's user model: the repository's own, or else the library's."""
        if not any(model.orm == DJANGO for model in self.all):
            return None
        namesakes = self._namesakes["python", USER]
        user = self._custom_user or next(iter(namesakes), None)
        if user is None:
            user = Model(USER, "", DJANGO, managers={"objects": frozenset()})
            self.all.append(user)
        if not namesakes:
            namesakes.append(user)
        return user

    def _link_relations(self) -> None:
        """Find the target of each relation, and give that model the relation's other side."""
        for model in self.all:
            model.targets = {name: self._target(model, relation) for name, relation in model.relations.items()}
        # A base class comes before those that inherit its relations, and it is the one that the other side means.
        ordered, known = sorted(self.all, key=lambda model: len(model.relations)), set(self.all)
        declared = [(owner, relation) for owner in ordered for relation in owner.relations.values()]
        for model, relation in declared:
            target, back = model.targets[relation.name], relation.back
            if back and target in known and back not in target.relations:
                other_side = Relation(back, model.name, relation.is_back_many, relation.name, relation.is_many)
                target.relations[back], target.targets[back] = other_side, model

    def _target(self, model: Model, relation: Relation) -> Model:
        home, name = self._homes[model, relation.name], relation.target
        if relation.is_quoted:
            is_user = name == USER and model.orm == DJANGO
            found = self.user if is_user else self.named(name, home, _FAMILIES[model.orm])
        else:
            found = self.resolve(home, 0, name) if name else None
        name = name.rpartition(".")[2]
        return found or self._external.setdefault((model.orm, name), Model(name, "", model.orm))


def _summary(model: Model) -> object:
    """All that an analysis may read of a model, in a stable order."""
    targets = [(target.path, target.name) for target in model.targets.values()]
    managers = {name: sorted(paths) for name, paths in model.managers.items()}
    return (
        model.name,
        model.path,
        model.orm,
        model.relations,
        targets,
        sorted(model.columns),
        sorted(model.always),
        managers,
    )
