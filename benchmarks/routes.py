"""How many of an application's routes are listed with the right handler.

    python benchmarks/routes.py LABELS CLONES

LABELS has a JSON object on each line: a `repository`, its `framework` and its `routes`, each a method, a path, and the
file and line of its handler. CLONES holds a folder for each, named like the repository without its owner.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from hybridflow.codebase.codebase import Codebase
from hybridflow.codebase.web.application import Applications
from hybridflow.config.home import Home
from hybridflow.config.settings import Settings

_PARAMETER = re.compile(r"\(\?P<\w+>[^/]*\)|<[^>]*>|\{[^/]*\}|\[[^/]*\]|[:*]\w+\??")


class Route(NamedTuple):
    method: str
    url: str
    path: str
    line: int


def plain(url: str) -> str:
    """Frameworks and people spell parameters in many ways."""
    return "/".join(filter(None, re.sub(r"[\^$?]", "", _PARAMETER.sub("*", url)).split("/")))


def listed(root: Path, home: Home) -> list[Route]:
    codebase = Codebase.open(root, home, Settings.load(home), processes=True)
    applications = Applications(codebase, codebase.paths("source")).values()
    return [
        Route(route.method, plain(route.default_pattern), *(route.code or ("", 0))[:2])
        for application in applications
        for route in application.routes.entry_points
        if route.kind in ("route", "procedure")
    ]


def has_handler(label: Route, route: Route) -> bool:
    is_method = not label.method or not route.method or label.method in route.method
    return is_method and (route.path, route.line) == (label.path, label.line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", nargs="+", help="names of repositories")
    parser.add_argument("--misses", action="store_true", help="print each route that is not listed rightly")
    given = parser.parse_args()
    print("Repository | Framework | Routes | Right handler | And right path | Other handlers")
    for application in map(json.loads, given.labels.read_text().splitlines()):
        name = application["repository"].rpartition("/")[2]
        if given.only and name not in given.only:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            found = listed((given.clones / name).resolve(), Home(*[Path(scratch)] * 3))
        labels = [Route(method, plain(url), path, line) for method, url, path, line in application["routes"]]
        urls = [{route.url for route in found if has_handler(label, route)} for label in labels]
        whole = [label.url in own for label, own in zip(labels, urls, strict=True)]
        others = {route[2:] for route in found if route.path} - {label[2:] for label in labels}
        shares = (f"{sum(map(bool, hits)) / len(labels):.0%}" for hits in (urls, whole))
        print(name, application["framework"], len(labels), *shares, len(others), sep=" | ", flush=True)
        if given.misses:
            for label, own in zip(labels, urls, strict=True):
                if label.url not in own:
                    print(f"    {label.method} /{label.url} {label.path}:{label.line}", *sorted(own)[:2])


if __name__ == "__main__":
    main()
