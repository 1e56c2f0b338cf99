"""What each family of languages has to say about its modules."""

from abc import ABC, abstractmethod
from typing import ClassVar

from ...files.contents import Contents
from ...files.families import suffix_of
from ...files.roles import role_of
from .layout import Layout, folder_of
from .manifests import Manifests


class Ecosystem(ABC):
    family: ClassVar[str]
    manifest_names: ClassVar[tuple[str, ...]] = ()

    def __init__(self, contents: Contents, manifests: Manifests) -> None:
        self.contents = contents
        self.manifests = manifests
        self.layout = Layout(contents, self.family)

    @abstractmethod
    def files(self, importer: str, module: str) -> list[str]: ...

    def package(self, path: str) -> list[str]:
        return []

    def is_folder(self, importer: str, module: str) -> bool:
        return False

    def viewpoint(self, importer: str) -> str:
        """Importers with the same viewpoint get the same answers."""
        return f"{folder_of(importer)}/*{suffix_of(importer)}"

    def manifest_paths(self) -> list[str]:
        return self.manifests.named(*self.manifest_names)

    def problems(self, manifest: str) -> list[str]:
        problem = self.manifests.problem(manifest)
        return [f"{manifest} {problem}"] if problem else []

    def notes(self) -> list[str]:
        # Tests keep manifests that are broken on purpose.
        paths = [path for path in self.manifest_paths() if role_of(path) != "test"]
        problems = [problem for path in paths for problem in self.problems(path)]
        return [f"{problem}. Imports that depend on it are matched by their paths instead." for problem in problems]

    def inputs(self) -> dict[str, str]:
        """By file, all that the answers depend on besides the paths of the family's files."""
        return {path: self.contents.files[path] for path in self.manifest_paths()}
