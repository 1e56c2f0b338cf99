"""The command that runs some tests."""

import posixpath
import shlex
from collections.abc import Iterable

from ..files.contents import Contents
from ..files.families import family_of
from .format.testing import Runner, Sign
from .format.texts import expanded
from .loading import Packs
from .stack import packages_asked


def test_command(codebase: Contents, packs: Packs, tests: list[str], like: str) -> str | None:
    """Return the shell command that runs some test files, which are run as the existing test `like` is."""
    runners = [runner for pack in packs.of(family_of(like)) for runner in pack.testing.runners]
    signs = (sign for runner in runners for sign in (*runner.when, *runner.unless))
    asked = packages_asked(codebase, [sign.package for sign in signs if sign.package])

    def holds(sign: Sign, test: str) -> bool:
        # A test that is still to be written will have the text of its model.
        text = "\n" + codebase.text(test if test in codebase.files else like)
        return (
            (not sign.package or sign.package in asked)
            and (not sign.files or _nearest(sign.files, like, codebase) is not None)
            and (not sign.path or any(part in f"/{test}" for part in expanded(sign.path)))
            and (not sign.text or any(part in text for part in expanded(sign.text)))
        )

    def fits(runner: Runner, test: str) -> bool:
        is_wanted = not runner.when or any(holds(sign, test) for sign in runner.when)
        return is_wanted and not any(holds(sign, test) for sign in runner.unless)

    chosen = min((runner for runner in runners if fits(runner, like)), key=lambda runner: runner.rank, default=None)
    if chosen is None:
        return None
    # One command has one runner.
    apart = [runner for runner in runners if runner.exclusive]
    tests = [test for test in tests if all(fits(runner, test) == fits(runner, like) for runner in apart)]
    folder = _nearest(chosen.root, like, codebase) or ""
    paths = [posixpath.relpath(test, folder or ".") for test in tests if test.startswith(folder)]
    command = shlex.join(filled for word in chosen.command.split() for filled in _filled(word, paths))
    return f"cd {shlex.quote(folder.rstrip('/'))} && {command}" if folder else command


def _nearest(names: Iterable[str], test: str, codebase: Contents) -> str | None:
    """The nearest folder around a test that has one of some files, with its slash."""
    folders = ["", *(test[: at + 1] for at, character in enumerate(test) if character == "/")]
    wanted = expanded(names)
    return next(
        (folder for folder in reversed(folders) if any(folder + name in codebase.files for name in wanted)), None
    )


def _filled(word: str, paths: list[str]) -> list[str]:
    bare = [posixpath.splitext(path)[0] for path in paths]
    arguments = {
        "{paths}": paths,
        "{modules}": [path.replace("/", ".") for path in bare],
        "{folders}": sorted({f"./{posixpath.dirname(path) or '.'}" for path in paths}),
        "{path_list}": [",".join(paths)],
        "{class_list}": [",".join(map(posixpath.basename, bare))],
    }
    for name, values in arguments.items():
        if name in word:
            return [word.replace(name, value) for value in values]
    return [word]
