"""The frames of the stack traces in a text, and the repository's files that they mean."""

import posixpath
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

_PYTHON_FRAME = re.compile(
    r'File "(?P<path>[^"\n]{1,300})", line (?P<line>\d{1,9})(?:, in (?P<function>\S+))?'
    r"|^[ \t]*(?:File )?(?P<short_path>\S{1,300}\.py)(?::(?P<short_line>\d{1,9}):?)? in (?P<short_function>\w+)",
    re.MULTILINE,
)
# Unlike Python, the others print the innermost frame first.
_OTHER_FRAME = re.compile(
    r"""(?:^[ \t]*(?:
        at[ ](?:(?P<function>[^\n(]{0,200})\()?             # JavaScript, Java and Rust
        |\#\d+[ ]                                           # PHP
        |from[ ]|(?=\S{1,300}:\d+:in[ ])                    # Ruby
        |(?<=\t)                                            # Go
        |(?P<browser_function>[\w$.<*/]{1,100})@            # Firefox and Safari
    )|[ ](?:in|at)[ ](?=\S{1,300}\.php(?::|[ ]on[ ]line[ ])\d)  # Where PHP says that it was thrown
    )
    (?P<path>(?:[\w-]{1,20}:(?=[/\\])|(?<=//)[\w.]+:\d+|[^\s():]|(?<=/)\([\w.-]+\)(?=/)){1,300}\.\w+)(?:\?\S{0,40}?)?
    (?:[:(]|[ ]on[ ]line[ ])(?P<line>\d{1,9})
    (?::in[ ][`'](?P<ruby_function>[^'\n]{1,100})')?""",
    re.MULTILINE | re.VERBOSE,
)
_GO_FUNCTION = re.compile(r"(\w+)(?:\.func[\d.]+)?(?:\[\.\.\.\])?\([^()]*\)$")
_NEW_TRACE = re.compile(
    r"Traceback \(|^goroutine \d|^[ \t]*(?P<cause>Caused by)|^(?![\s#]).{0,200}?(?:Error|Exception): ", re.MULTILINE
)
_NAME = re.compile(r"(?<![<\w$])[A-Za-z_$][\w$]*")
_LIBRARIES = re.compile(
    r".*(?:^|/)(?:(?:site|dist)-packages|node_modules|vendor|pkg/mod|gems|lib/python[\d.]*|local/go/src)/"
)
_BUILT = ("dist", "build", "out", "lib")
_SOURCES_OF_JAVASCRIPT = (".ts", ".tsx", ".mts")
_MOST_FRAMES = 2000


class Frame(NamedTuple):
    # As it is written there, on whichever machine that was.
    path: str
    # 0 when it gives none.
    line: int
    # Without its class. Empty when the frame does not name the function that it is in.
    function: str
    # The line of code that the trace quotes, if it does.
    source: str
    # The traces of a text are numbered in order, but a cause comes before what it caused.
    trace: tuple[int, int]


def frames_in(text: str) -> list[Frame]:
    """The innermost of each trace come first."""
    marks = list(_NEW_TRACE.finditer(text))
    starts, numbers = [mark.start() for mark in marks], [(0, 0)]
    for mark in marks:
        trace, cause = numbers[-1]
        numbers.append((trace, cause - 1) if mark["cause"] else (trace + 1, 0))
    python = [_python_frame(match, numbers[bisect(starts, match.start())]) for match in _first(_PYTHON_FRAME, text)]
    others = [_other_frame(match, numbers[bisect(starts, match.start())]) for match in _first(_OTHER_FRAME, text)]
    return [*reversed(python), *others]


def without_frames(text: str) -> str:
    return _OTHER_FRAME.sub("", _PYTHON_FRAME.sub("", text))


def _first(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return [match for _, match in zip(range(_MOST_FRAMES), pattern.finditer(text), strict=False)]


def _python_frame(match: re.Match[str], trace: tuple[int, int]) -> Frame:
    function = match["function"] or match["short_function"] or ""
    below = "".join(match.string[match.end() : match.end() + 400].split("\n")[1:2])
    source = below.strip() if below.startswith("  ") and not _PYTHON_FRAME.search(below) else ""
    line = int(match["line"] or match["short_line"] or 0)
    return Frame(match["path"] or match["short_path"], line, _last_name(function), source, trace)


def _other_frame(match: re.Match[str], trace: tuple[int, int]) -> Frame:
    path, written = match["path"], match["function"] or match["browser_function"] or match["ruby_function"] or ""
    function = _last_name(written.partition(" [as ")[0])
    if path.endswith(".go"):
        above = _GO_FUNCTION.search(match.string[max(0, match.start() - 400) : match.start()].rstrip())
        function = above[1] if above else ""
    elif path.endswith((".java", ".kt")) and "/" not in path:
        # Its package stands for its folder.
        path = "/".join([*written.rpartition("/")[2].split(".")[:-2], path])
    return Frame(path, int(match["line"]), function, "", trace)


def _last_name(written: str) -> str:
    """`<genexpr>` and `Object.<anonymous>` are no names."""
    return "" if written.rstrip().endswith(">") else "".join(_NAME.findall(written)[-1:])


class FileFinder:
    def __init__(self, files: Iterable[str]) -> None:
        self.by_stem: defaultdict[str, list[str]] = defaultdict(list)
        for path in files:
            self.by_stem[path.rpartition("/")[2].rpartition(".")[0]].append(path)

    def files(self, written: str) -> list[str]:
        """A path may lack folders at its start, or have others there, as in a trace or a link."""
        parts = written.replace("\\", "/").removeprefix("./").strip("/").split("/")[::-1]
        shared = {
            path: len(posixpath.commonprefix([path.split("/")[::-1], parts]))
            for path in self.by_stem.get(parts[0].rpartition(".")[0], ())
            if posixpath.basename(path) == parts[0]
        }
        most = max(shared.values(), default=0)
        return [p for p, count in shared.items() if count == most and (most > 1 or len(parts) == 1 or "/" not in p)]

    def of_frame(self, frame: Frame) -> list[str]:
        """An installed package's file is the repository's only if the whole path within the package is."""
        written = frame.path.replace("\\", "/")
        if library := _LIBRARIES.match(written):
            inside = written[library.end() :]
            ours = (path for path in self.files(inside) if "/" in inside)
            return [path for path in ours if f"/{path}".endswith(f"/{inside}")]
        return self.files(written)

    def compiled_from(self, frame: Frame) -> list[str]:
        """The TypeScript files that a frame in built JavaScript may come from. Its line is not theirs."""
        stem, suffix = posixpath.splitext(frame.path.replace("\\", "/"))
        if suffix not in (".js", ".mjs", ".cjs") or _LIBRARIES.match(stem):
            return []
        folder, _, name = stem.rpartition("/")
        stem = name if posixpath.basename(folder) in _BUILT else stem
        return [path for source in _SOURCES_OF_JAVASCRIPT for path in self.files(stem + source)]
