"""The models of all files, with what they inherit and with the other side of each relation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ....cache.keys import content_hash
from ...files.families import family_of
from ...files.roles import role_of
from ...libraries.format.chains import chain_set
from ...libraries.format.data import filled
from ...libraries.orms import Orm
from ...program import Program
from ...semantic.sources import Definition
from ...semantic.templates import nearest
from ...syntax.facts import Symbol
from . import prisma, sql
from .declarations import DECLARED, modelling
from .declared import NARROWS, OWN_NAME, Declarations, Declared, QueryMethod, Relation
from .eager import ANY

_SCHEMAS = {"prisma": (".prisma", prisma.declared), "sql": (".sql", sql.declared)}
# Tables that are declared there have no name in the program.
_NAMELESS = ("sql", "migrations")


@dataclass(eq=False)
class Model:
    name: str
    # Empty for a library's.
    path: str
    orm: Orm = field(repr=False)
    relations: dict[str, Relation] = field(default_factory=dict[str, Relation])
    # The model that each relation leads to. One that is not the repository's has no relations that are known.
    targets: dict[str, "Model"] = field(default_factory=dict[str, "Model"], repr=False)
    columns: frozenset[str] = frozenset()
    # The relations that are loaded with every row, and those that each of its managers loads.
    always: frozenset[str] = frozenset()
    managers: dict[str, frozenset[str]] = field(default_factory=dict[str, frozenset[str]])
    is_class: bool = True

    @property
    def by_default(self) -> frozenset[str]:
        return self.managers.get(self.orm.models.default_manager, frozenset[str]())

    def relations_to(self, other: "Model") -> list[Relation]:
        return [relation for name, relation in self.relations.items() if self.targets[name] is other]


def is_schema(path: str) -> bool:
    """Whether a file that is no code declares models which the code names."""
    return path.endswith(_SCHEMAS["prisma"][0])


class Models:
    def __init__(self, program: Program, paths: list[str]) -> None:
        self._program = program
        families = sorted({family_of(path) for path in paths})
        self._orms = {(family, orm.name): orm for family in families for orm in modelling(program.packs, family)}
        self._bases = {orm: chain_set(orm.models.bases) for orm in self._orms.values() if orm.models.bases}
        self._default_queries = {orm.models.default_query for orm in self._orms.values()}
        files = self._files(paths)
        self.automates = any(file.automates for file in files.values())
        # What may have been loaded with a row that came from an unknown place: any tail of a nested path.
        nested = [path.split(".") for file in files.values() for path in file.nested]
        self.perhaps_loaded = frozenset(".".join([*path[at:], ANY]) for path in nested for at in range(len(path) - 1))
        classes = [(path, declared) for path, file in files.items() for declared in file.classes]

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
        self._external: dict[tuple[Orm, str], Model] = {}
        self._custom_user: Model | None = None
        # Names are resolved below before it is known which model is the user.
        self.user, self._user_names = None, chain_set(())
        for path, declared in classes:
            if declared.orm or declared.inherits:
                self._add_class(path, declared)
        for path, orm, declared in self._made(files):
            self._register(Model(declared.name, path, orm, is_class=False), [(path, declared)], declared.label)
        for path, file in files.items():
            for declared in file.added:
                self._extend(path, declared)
        self.user = self._user()
        self._user_names = chain_set(user.given_by if self.user and (user := self.user.orm.models.user) else ())
        self._link_relations()

        self.manager_names = frozenset(name for model in self.all for name in model.managers)
        # The relations to many rows, by their name.
        self.many = defaultdict[str, list[tuple[Model, Relation]]](list)
        # The methods that an ORM gives to rows for their relations, by family and name.
        self.getters = defaultdict[tuple[str, str], list[tuple[Model, Relation]]](list)
        for model in self.all:
            for name, relation in model.relations.items():
                if relation.is_many:
                    self.many[name].append((model, relation))
                for getter in model.orm.models.getters:
                    self.getters[model.orm.family, filled(getter, Relation=_capitalised(name))].append(
                        (model, relation)
                    )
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
            if (model := self.defined(found.path, found.symbol.name)) and not model.is_class:
                return model
        if "." in resolution.library and resolution.library != chain:
            return self.of_library(resolution.library)
        return self.only_named(chain.rpartition(".")[2], family_of(path))

    def of_library(self, qualified_name: str) -> Model | None:
        return self.user if qualified_name in self._user_names else None

    def in_chain(self, path: str, line: int, chain: str) -> Model | None:
        """The model at which a query starts. A client may have a member for each, as in `client.post.findMany()`."""
        for word in re.finditer(r"\w+", chain):
            if model := self.resolve(path, line, chain[: word.end()]):
                return model
            for name in (word[0], _capitalised(word[0])):
                if (model := self.named(name, path, family_of(path))) and not model.is_class:
                    return model
        return None

    def on_lines(self, path: str, lines: Iterable[int]) -> list[Model]:
        """Those that some lines name, or whose rows they handle."""
        meant = (found for line in lines for found in self._program.resolver.meant_on(path, line))
        return list(dict.fromkeys(filter(None, (self.defined(found.path, found.symbol.name) for found in meant))))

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
                names += [called for called in found.calls if called not in (*names, *self._default_queries)]
        return frozenset(paths)

    def _files(self, paths: list[str]) -> dict[str, Declarations]:
        families = {family for family, _ in self._orms}
        paths = [path for path in paths if family_of(path) in families]
        for orm in self._orms.values():
            if orm.models.declared_in == "migrations" and self._program.queries.is_used(orm):
                paths += self._program.paths("migration", family=orm.family)
        self._program.prepare_parsed(paths, DECLARED)
        return {path: self._program.result(DECLARED, path) for path in paths}

    def _made(self, files: dict[str, Declarations]) -> Iterator[tuple[str, Orm, Declared]]:
        """The models that are no classes."""
        for path, file in files.items():
            yield from ((path, self._orms[family_of(path), declared.orm], declared) for declared in file.made)
        for form, (suffix, read) in _SCHEMAS.items():
            readers = (orm for orm in self._orms.values() if orm.models.declared_in == form)
            if orm := next(
                (one for one in readers if form not in _NAMELESS or self._program.queries.is_used(one)), None
            ):
                for path in (path for path in self._program.files if path.endswith(suffix)):
                    if form not in _NAMELESS or role_of(path) != "test":
                        yield from ((path, orm, declared) for declared in read(self._program.text(path)))

    def _add_class(self, path: str, declared: Declared) -> None:
        """Add a class if it is a model, with all that it inherits."""
        definition, family = (
            Definition(path, Symbol(declared.name, "class", declared.line, declared.line)),
            family_of(path),
        )
        lineage = self._lineage(definition)
        bases = [base.replace("\\", ".") for base in self._program.resolver.hierarchy.library_bases(definition)]
        orms = [self._orms[family, ancestor.orm] for _, ancestor in lineage if ancestor.orm]
        orms += [orm for orm, own in self._bases.items() if orm.family == family and any(base in own for base in bases)]
        if not orms:
            return
        model = _new_class(declared.name, path, orms[0])
        self._register(model, lineage)
        if (user := model.orm.models.user) and any(map(chain_set(user.bases).find, bases)):
            self._custom_user = self._custom_user or model

    def _register(self, model: Model, lineage: list[tuple[str, Declared]], label: str = "") -> None:
        for home, ancestor in reversed(lineage):
            self._inherit(model, home, ancestor)
        for name, relation in list(model.relations.items()):
            if relation.target.startswith(NARROWS):
                del model.relations[name]
                if wider := model.relations.get(relation.target.removeprefix(NARROWS)):
                    model.relations[name] = wider._replace(name=name, loads=(*wider.loads, *relation.loads))
                    self._homes[model, name] = self._homes[model, wider.name]
        self.all.append(model)
        self._defined[model.path, model.name] = model
        for name in {model.name, label or model.name}:
            self._namesakes[_scope(model.orm), name].append(model)

    def _extend(self, path: str, declared: Declared) -> None:
        orm = self._orms[family_of(path), declared.orm]
        model = self._meant(orm, path, declared.name, declared.line)
        if model and model.orm is orm:
            self._inherit(model, path, declared)

    def _meant(self, orm: Orm, path: str, name: str, line: int = 0) -> Model | None:
        if orm.models.declared_in in _NAMELESS:
            return self.named(name, path, _scope(orm))
        return self.resolve(path, line, name) if name else None

    def _inherit(self, model: Model, home: str, ancestor: Declared) -> None:
        for relation in ancestor.relations:
            back, asked = (
                name.replace(OWN_NAME, model.name.lower()) for name in (relation.back, relation.back_query_name)
            )
            model.relations[relation.name] = relation._replace(back=back, back_query_name=asked)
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
        methods = (method for declared in lineage for method in declared.query_methods)
        starts = [method for method in methods if method.name in self._default_queries]
        called = (
            self.loaded_by(name) for method in starts for name in method.calls if name not in self._default_queries
        )
        return frozenset(path for method in starts for path in method.loads).union(*called)

    def _user(self) -> Model | None:
        """The model of users that an ORM brings: the repository's own, or else the library's."""
        orm = next((model.orm for model in self.all if model.orm.models.user), None)
        if orm is None or orm.models.user is None:
            return None
        namesakes = self._namesakes[orm.family, orm.models.user.name]
        user = self._custom_user or next(iter(namesakes), None)
        if user is None:
            user = _new_class(orm.models.user.name, "", orm)
            self.all.append(user)
        if not namesakes:
            namesakes.append(user)
        return user

    def _link_relations(self) -> None:
        """Find the target of each relation, and give that model the relation's other side."""
        for model in self.all:
            for name, relation in list(model.relations.items()):
                if (target := self._target(model, relation)).path or not relation.may_be_column:
                    model.targets[name] = target
                else:
                    model.columns |= {model.relations.pop(name).name}
        # A base class comes before those that inherit its relations, and it is the one that the other side means.
        ordered, known = sorted(self.all, key=lambda model: len(model.relations)), set(self.all)
        declared = [(owner, relation) for owner in ordered for relation in owner.relations.values()]
        for model, relation in declared:
            target, back = model.targets[relation.name], relation.back
            if back and target in known and back not in target.relations:
                keys = (relation.name,) if relation.has_column and not relation.is_primary else ()
                other_side = Relation(
                    back,
                    model.name,
                    relation.is_back_many,
                    relation.name,
                    relation.is_many,
                    joined_by=keys,
                    query_name=relation.back_query_name,
                    is_implied=True,
                )
                target.relations[back], target.targets[back] = other_side, model

    def _target(self, model: Model, relation: Relation) -> Model:
        home, name, orm = self._homes[model, relation.name], relation.target, model.orm
        if not relation.is_quoted:
            found = self._meant(orm, home, name)
        elif orm.models.user and name == orm.models.user.name:
            found = self.user
        else:
            found = self.named(name, home, _scope(orm))
        name = name.rpartition(".")[2]
        return found or self._external.setdefault((orm, name), Model(name, "", orm))


def _new_class(name: str, path: str, orm: Orm) -> Model:
    manager = orm.models.default_manager
    return Model(name, path, orm, managers={manager: frozenset()} if manager else {})


def _scope(orm: Orm) -> str:
    """Among which models a name is looked for."""
    return orm.name if orm.models.declared_in in _NAMELESS else orm.family


def _capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def _summary(model: Model) -> object:
    """All that an analysis may read of a model, in a stable order."""
    targets = [(target.path, target.name) for target in model.targets.values()]
    managers = {name: sorted(paths) for name, paths in model.managers.items()}
    return (
        model.name,
        model.path,
        model.orm.name,
        model.relations,
        targets,
        sorted(model.columns),
        sorted(model.always),
        managers,
    )
