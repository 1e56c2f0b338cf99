"""Which of the repository's files a scanner means. It may have run in another folder, or on another machine."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from .sarif import Address, is_absolute

# An installed package's `setup.py` or `package.json` is not the repository's.
_INSTALLED = re.compile(r"/(node_modules|(site|dist)-packages|vendor|pkg/mod)/|^\w{2,}:/")


def locate(addresses: Iterable[Address], root: Path, prefix: str, report: Path) -> dict[Address, str]:
    """Return paths from `root`, which lies `prefix` below the top of the git repository. Others begin with `../`.

    A run has one working folder, so the reading that explains the most of its addresses is used for them all.
    """
    top = root.parents[prefix.count("/") - 1] if prefix else root
    folders = [path for path in dict.fromkeys((report.resolve().parent, root, top)) if path.is_relative_to(top)]
    found: dict[Address, Path] = {}
    readings: dict[Address, dict[tuple[str, Path], Path]] = {}
    for address in addresses:
        whole = posixpath.normpath(address.base + address.path)
        if not address.path or "\0" in whole or address in found or address in readings:
            continue
        # Only the folder is resolved: a link in the repository is not the file that it leads to.
        here = Path(os.path.realpath(Path(whole).parent), Path(whole).name)
        if Path(whole).is_absolute() and here.is_relative_to(top):
            found[address] = here
        else:
            readings[address] = dict(_readings(whole, address, folders, top))
    votes = Counter(reading for files in readings.values() for reading in files)
    ranked = sorted(votes, key=lambda reading: (-votes[reading], len(reading[0]), folders.index(reading[1])))
    # One for relative addresses and one for absolute ones.
    chosen = {bool(cut): (cut, folder) for cut, folder in reversed(ranked)}.values()
    found |= {address: files[reading] for address, files in readings.items() for reading in chosen if reading in files}
    return {address: Path(os.path.relpath(path, root)).as_posix() for address, path in found.items()}


def _readings(whole: str, address: Address, folders: list[Path], top: Path) -> Iterator[tuple[tuple[str, Path], Path]]:
    """Each start of the address and the folder that it might stand for, with the file that it would then name."""
    cuts = [whole[: at.end()] for at in re.finditer("/", whole)] if is_absolute(whole) else [""]
    for cut in cuts:
        if _INSTALLED.search(cut) or (address.base and len(cut) > len(address.base)):
            break
        for folder in folders:
            file = Path(os.path.normpath(folder / whole[len(cut) :]))
            size = _size(file) if file.is_relative_to(top) else None
            # What this machine has at that very address may be another checkout, or another file altogether.
            if size is not None and (not cut or _size(Path(whole)) in (None, size)):
                yield (cut, folder), file


def _size(file: Path) -> int | None:
    try:
        return file.lstat().st_size
    except OSError:
        return None
