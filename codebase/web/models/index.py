"""The models of all files, with what they inherit and with the other side of each relation."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ....cache.keys import content_hash
from ...files.families import family_of
from ...program import Program
from ...semantic.templates import nearest
from . import prisma
from .declarations import DECLARED, DJANGO, ELOQUENT, NARROWS, PRISMA, SQLALCHEMY, USER, Declared, Relation
from .eager import ANY

_FAMILIES = {DJANGO: "python", SQLALCHEMY: "python", ELOQUENT: "php", PRISMA: "javascript"}
_MOST_ANCESTORS = 40


@dataclass(eq=False)
class Model:
    name: str
    # Empty for a library's.
    path: str
    orm: str
    relations: dict[str, Relation] = field(default_factory=dict[str, Relation])
    columns: frozenset[str] = frozenset()
    # What is loaded with every row, and what each of its managers loads.
    always: frozenset[str] = frozenset()
    managers: dict[str, frozenset[str]] = field(default_factory=dict[str, frozenset[str]])

    @property
    def by_default(self) -> frozenset[str]:
        return self.managers.get("objects", frozenset[str]())


def is_schema(path: str) -> bool:
    return path.endswith(".prisma")


class Models:
    def __init__(self, codebase: Program, paths: list[str]) -> None:
        self._classes = defaultdict[str, dict[str, Declared]](dict)
        self._models = defaultdict[tuple[str, str], dict[str, Model]](dict)
        self._scopes = defaultdict[str, list[tuple[tuple[str, ...], tuple[str, ...]]]](list)
        files = {path: codebase.result(DECLARED, path) for path in paths if family_of(path) in ("python", "php")}
        self.automates = any(each.automates for each in files.values())
        # What may have been loaded with a row that came from an unknown place.
        steps = [path.split(".") for each in files.values() for path in each.nested]
        self.perhaps_loaded = frozenset(".".join([*s[at:], ANY]) for s in steps for at in range(len(s) - 1))
        declared = [(path, kind) for path, each in files.items() for kind in each.classes]
        declared += [(p, kind) for p in filter(is_schema, codebase.files) for kind in prisma.declared(codebase.text(p))]
        for path, kind in declared:
            self._classes[kind.name][path] = kind
            for name, loads, calls in kind.scopes:
                self._scopes[name].append((loads, calls))
        self.all = [model for path, kind in declared if (model := self._model(path, kind))]
        for model in self.all:
            self._models[_FAMILIES[model.orm], model.name][model.path] = model
        self._add_user()
        self._add_other_sides()
        self.many = defaultdict[str, list[tuple[Model, Relation]]](list)
        for model in self.all:
            for relation in (each for each in model.relations.values() if each.is_many):
                self.many[relation.name].append((model, relation))
        summary = [
            (m.name, m.path, m.relations, *map(sorted, (m.columns, m.always, *m.managers.values()))) for m in self.all
        ]
        self.digest = content_hash(ascii([summary, self._scopes, sorted(self.perhaps_loaded)]).encode())

    def named(self, name: str, near: str, family: str = "") -> Model | None:
        own = self._models.get((family or family_of(near), name))
        return own[nearest(list(own), near) or ""] if own else None

    def target(self, model: Model, relation: Relation) -> Model:
        """A model that is not the repository's has no relations that are known."""
        found = self.named(relation.target, model.path, _FAMILIES[model.orm])
        return found or self._models["", relation.target].setdefault(model.orm, Model(relation.target, "", model.orm))

    def between(self, model: Model, other: Model) -> list[Relation]:
        return [each for each in model.relations.values() if self.target(model, each) is other]

    def is_scope(self, method: str) -> bool:
        return method in self._scopes

    def loaded_by(self, method: str) -> frozenset[str]:
        """What a method of a manager, a queryset or a scope loads."""
        names, paths = [method], set[str]()
        for name in names:
            for loads, calls in self._scopes.get(name, ()):
                paths.update(loads)
                names += [each for each in calls if each not in names and each != "get_queryset"]
        return frozenset(paths)

    def _lineage(self, path: str, kind: Declared) -> Iterator[Declared]:
        known = [(path, kind)]
        for home, each in known:
            yield each
            for base in each.bases if len(known) < _MOST_ANCESTORS else ():
                homes = {p: c for p, c in self._classes.get(base, {}).items() if (p, c) not in known}
                if found := nearest([p for p in homes if family_of(p) == family_of(home)], home):
                    known.append((found, homes[found]))

    def _model(self, path: str, kind: Declared) -> Model | None:
        lineage = list(self._lineage(path, kind))
        if not (orm := next((each.orm for each in lineage if each.orm), "")):
            return None
        model = Model(kind.name, path, orm, managers={"objects": frozenset()} if orm == DJANGO else {})
        for each in reversed(lineage):
            model.relations |= {relation.name: relation for relation in each.relations}
            model.columns |= frozenset(each.columns)
            model.always |= frozenset(each.always)
            model.managers |= {name: self._managed(path, classes) for name, classes in each.managers}
        for name, relation in list(model.relations.items()):
            if relation.target.startswith(NARROWS):
                wider = model.relations.get(relation.target[1:])
                del model.relations[name]
                model.relations |= {name: wider._replace(name=name)} if wider else {}
            elif "%(" in relation.back:
                model.relations[name] = relation._replace(back=relation.back.replace("%(class)s", kind.name.lower()))
        return model

    def _managed(self, path: str, classes: tuple[str, ...]) -> frozenset[str]:
        homes = [(nearest(list(self._classes.get(name, ())), path), name) for name in classes]
        lineage = (each for home, name in homes if home for each in self._lineage(home, self._classes[name][home]))
        starts = [scope for each in lineage for scope in each.scopes if scope[0] == "get_queryset"]
        called = (self.loaded_by(name) for _, _, calls in starts for name in calls if name != "get_queryset")
        return frozenset(path for _, loads, _ in starts for path in loads).union(*called)

    def _add_user(self) -> None:
        own = [each for each in self.all if each.orm == DJANGO]
        if own and not self._models.get(("python", USER)):
            custom = (
                m
                for m in own
                if any(
                    "AbstractUser" in base or "AbstractBaseUser" in base for base in self._classes[m.name][m.path].bases
                )
            )
            user = next(custom, None) or Model(USER, "", DJANGO, managers={"objects": frozenset()})
            self._models["python", USER][user.path] = user
            self.all += [] if user.path else [user]

    def _add_other_sides(self) -> None:
        # A base class comes before those that inherit its relations, and it is the one that the other side means.
        ordered = sorted(self.all, key=lambda model: len(model.relations))
        for model, relation in [(m, each) for m in ordered for each in m.relations.values() if each.back]:
            other = Relation(relation.back, model.name, relation.is_back_many, relation.name, relation.is_many)
            if (target := self.target(model, relation)) in self.all:
                target.relations.setdefault(relation.back, other)
