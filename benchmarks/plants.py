"""Edits that make code depart from its repository's conventions, chosen by a seed.

They are found in the text alone, with what a reviewer knows of Django, Go's net/http and Laravel. Nothing here asks
Pattern where a convention holds, so some land where none does and count as missed. A plant has to parse, not to run.
"""

import posixpath
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Files = dict[str, str]
# A base class or an ending that this many classes share is one that a reviewer expects.
COMMON = 8


@dataclass(frozen=True)
class Plant:
    """Replaces `old`, which begins on `line`, by `new`. A path that does not exist is created."""

    repository: str
    topic: str
    path: str
    line: int = 1
    old: str = ""
    new: str = ""
    rename_to: str = ""
    kind: str = ""


@dataclass(frozen=True)
class Edit:
    topic: str
    kind: str
    paths: str
    old: str
    # A template, or a function of the match, its path and all files that may decline with None.
    new: str | Callable[[re.Match[str], str, Files], str | None]
    rename: Callable[[str], str] | None = None


def camel(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])_([a-z])", lambda letter: letter[1].upper(), name)


def snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])([A-Z])", r"_\1", name).lower()


def respell(change: Callable[[str], str]) -> Callable[[re.Match[str], str, Files], str]:
    return lambda match, _, __: match[0].replace(match["name"], change(match["name"]), 1)


def rename(change: Callable[[str], str]) -> Callable[[str], str]:
    return lambda path: posixpath.join(posixpath.dirname(path), change(posixpath.basename(path)))


def if_common(pattern: str, template: str) -> Callable[[re.Match[str], str, Files], str | None]:
    """Edit only where the group `common` is one that `pattern` finds often in the repository."""
    counts: dict[int, Counter[str]] = {}

    def edit(match: re.Match[str], _: str, files: Files) -> str | None:
        if id(files) not in counts:
            counts[id(files)] = Counter(match for text in files.values() for match in re.findall(pattern, text))
        return match.expand(template) if counts[id(files)][match["common"]] >= COMMON else None

    return edit


def importing(targets: str, spell: Callable[[str, Files], str]) -> Callable[[re.Match[str], str, Files], str | None]:
    """Add an import of some file that matches `targets`."""

    def edit(match: re.Match[str], path: str, files: Files) -> str | None:
        found = [candidate for candidate in files if re.search(targets, candidate) and not re.search(TESTS, candidate)]
        return match[0] + spell(random.Random(path).choice(found), files) if found else None

    return edit


def python_import(path: str, files: Files) -> str:
    name = re.findall(r"^(?:def|class) (\w+)", files[path], re.MULTILINE) or ["*"]
    return f"from {path.removesuffix('.py').replace('/', '.')} import {name[0]}\n"


def go_import(path: str, files: Files) -> str:
    return f'\t"{files["go.mod"].partition("module ")[2].split()[0]}/{posixpath.dirname(path)}"\n'


def php_import(path: str, files: Files) -> str:
    namespace = files[path].partition("namespace ")[2].partition(";")[0]
    return f"use {namespace}\\{posixpath.basename(path).removesuffix('.php')};\n"


def sole_check(match: re.Match[str], _: str, __: Files) -> str | None:
    """Remove a method's permission check when it has no other."""
    rest = match["head"] + match["tail"]
    return None if re.search(r"(?i)permission|userCan", rest) else rest


TESTS = r"(^|/)tests?/|_test\.go$"
_ASIDE = r"(?!.*(\btests?\b|_test\.go|migrations|[cC]ommands|/cli/|[cC]onfig|settings\.py|/logs/))"
PY, GO, PHP = rf"^{_ASIDE}.*/.*\.py$", rf"^{_ASIDE}internal/.*\.go$", rf"^{_ASIDE}app/.*\.php$"
VIEWS, MODELS, PY_TESTS = r"/views\.py$", r"/models\.py$", r"/test_\w+\.py$"
STORAGE, GO_MODELS = rf"^{_ASIDE}.*/storage/.*\.go$", rf"^{_ASIDE}.*/model/.*\.go$"
CONTROLLERS, PHP_DATA = r"/Controllers/\w+Controller\.php$", r"/(Models|Repos)/\w+\.php$"
PY_BODY = r"^def \w+\(.*\).*:\n(?=    [a-z])"
GO_BODY = r"^func (\(.*\) )?(?!main|init|[mM]ust)\w+\(.*\{\n"
GO_HANDLER = r"^func \(\w+ \*\w*[hH]andler\) \w+\(w http\.ResponseWriter, r \*http\.Request\) \{\n"
PHP_BODY = r"^    public function (?!__)\w+\(.*\n    \{\n"
PHP_USES = r"^namespace .*;\n\n"
_END = r"\n\Z"
_METHOD_LINES = r"(?:(?:        .*)?\n)*?"

EDITS = (
    Edit("naming", "camelCase function", PY, r"^ *def (?P<name>[a-z]+_[a-z_]+)\(", respell(camel)),
    Edit("naming", "snake_case class", PY, r"^class (?P<name>[A-Z][a-z]+[A-Z]\w+)", respell(snake)),
    Edit("naming", "camelCase variable", PY, r"^        (?P<name>[a-z]+_[a-z_]+) = ", respell(camel)),
    Edit("naming", "class without suffix", PY, r"^class (\w+)Form\(forms\.Form", r"class \1Input(forms.Form"),
    Edit("naming", "snake_case function", GO, r"^func (\(.*?\) )?(?P<name>[a-z]+[A-Z]\w+)\(", respell(snake)),
    Edit("naming", "snake_case type", GO, r"^type (?P<name>\w+[a-z][A-Z]\w+) struct", respell(snake)),
    Edit("naming", "snake_case variable", GO, r"^\t(?P<name>[a-z]+[A-Z]\w+) := ", respell(snake)),
    Edit("naming", "handler without suffix", r"_handlers\.go$", r"^(func \(.*?\) \w+)Handler\(w ", r"\1(w "),
    Edit("naming", "camelCase file", rf"(?={GO}).*/[a-z]+_\w+\.go$", r"^package ", r"\g<0>", rename(camel)),
    Edit("naming", "snake_case method", PHP, r"^    \w+ function (?P<name>[a-z]+[A-Z]\w+)\(", respell(snake)),
    Edit("naming", "snake_case variable", PHP, r"^        \$(?P<name>[a-z]+[A-Z]\w+) = ", respell(snake)),
    Edit("naming", "class without suffix", PHP, r"^class (\w+)(Controller|Exception) extends", r"class \1Unit extends"),
    Edit("naming", "snake_case file", rf"(?={PHP}).*/\w+[a-z][A-Z]\w+\.php$", r"^namespace ", r"\g<0>", rename(snake)),
    Edit(
        "layout", "form among views", VIEWS, _END, "\n\n\nclass NoteForm(forms.Form):\n    text = forms.CharField()\n"
    ),
    Edit("layout", "model elsewhere", r"/(views|forms)\.py$", _END, "\n\n\nclass Note(models.Model):\n    pass\n"),
    Edit(
        "layout",
        "view elsewhere",
        r"/(models|forms)\.py$",
        _END,
        '\n\n\n@login_required\ndef notes(request: HttpRequest) -> HttpResponse:\n    return render(request, "n")\n',
    ),
    Edit(
        "layout",
        "base class dropped",
        PY,
        r"^class (\w+)\((?P<common>[\w.]+)\):",
        if_common(r"\nclass \w+\(([\w.]*(?:Form|Transport))\):", r"class \1:"),
    ),
    Edit(
        "layout",
        "handler elsewhere",
        rf"{STORAGE}|{GO_MODELS}",
        _END,
        "\n\nfunc ShowNotes(w http.ResponseWriter, r *http.Request) {\n\trender(w, r)\n}\n",
    ),
    Edit("layout", "form elsewhere", rf"{STORAGE}|{GO_MODELS}", _END, "\n\ntype NoteForm struct {\n\tText string\n}\n"),
    Edit(
        "layout",
        "validator elsewhere",
        r"_handlers\.go$",
        _END,
        "\n\nfunc ValidateNote(text string) error {\n\treturn nil\n}\n",
    ),
    Edit("layout", "base class dropped", PHP, r"^(class \w+(Controller|Exception)) extends \S+", r"\1"),
    Edit(
        "layout",
        "controller moved",
        CONTROLLERS,
        r"^class ",
        r"\g<0>",
        lambda path: path.replace("/Controllers/", "/Tools/"),
    ),
    Edit(
        "layout",
        "exception moved",
        r"^app/Exceptions/\w+Exception\.php$",
        r"^class ",
        r"\g<0>",
        lambda path: path.replace("/Exceptions/", "/Util/"),
    ),
    Edit(
        "layering",
        "views imported from below",
        rf"(?={PY}).*/(models|forms|transport|lib/\w+)\.py$",
        r"^from __future__ .*\n\n",
        importing(VIEWS, python_import),
    ),
    Edit(
        "layering",
        "models imported by a library",
        rf"(?={PY}).*/lib/\w+\.py$",
        r"^from __future__ .*\n\n",
        importing(r"/(api|accounts)/models\.py$", python_import),
    ),
    Edit("layering", "environment read", PY, PY_BODY, r'\g<0>    limit = os.environ.get("NOTE_LIMIT")\n'),
    Edit(
        "layering",
        "handlers imported from below",
        rf"{STORAGE}|{GO_MODELS}",
        r"^import \(\n",
        importing(r"^internal/(ui|api)/\w+\.go$", go_import),
    ),
    Edit("layering", "storage imported by models", GO_MODELS, r"^import \(\n", importing(STORAGE, go_import)),
    Edit(
        "layering",
        "request in storage",
        STORAGE,
        r"^import \(\n",
        importing(r"/http/(request|response)/", go_import),
    ),
    Edit("layering", "environment read", GO, GO_BODY, r'\g<0>\tlimit := os.Getenv("NOTE_LIMIT")\n'),
    Edit("layering", "controller imported from below", PHP_DATA, PHP_USES, importing(CONTROLLERS, php_import)),
    Edit("layering", "request in a model", PHP_DATA, PHP_BODY, r"\g<0>        $note = request()->get('note');\n"),
    Edit("layering", "environment read", PHP, PHP_BODY, r"\g<0>        $limit = env('NOTE_LIMIT');\n"),
    Edit("error handling", "generic error", PY, r"raise (?!NotImpl)[A-Z]\w+Error\(", "raise Exception("),
    Edit(
        "error handling",
        "swallowed error",
        PY,
        PY_BODY,
        r"\g<0>    try:\n        refresh()\n    except Exception:\n        pass\n",
    ),
    Edit("error handling", "response by hand", VIEWS, r"HttpResponseForbidden\(\)", "HttpResponse(status=403)"),
    Edit("error handling", "panic", GO, r"^(\t+)return (nil, )?fmt\.Errorf\(.*, err\)$", r"\1panic(err)"),
    Edit(
        "error handling",
        "dropped error",
        GO,
        r"^\t(\w+), err := (.*\))\n\tif err != nil \{\n(\t\t.*\n)+\t\}\n",
        r"\t\1, _ := \2\n",
    ),
    Edit(
        "error handling",
        "response by hand",
        GO,
        r"response\.\w+ServerError\(w, r, err\)",
        "http.Error(w, err.Error(), 500)",
    ),
    Edit("error handling", "message without prefix", STORAGE, r"(fmt\.Errorf\(.)\w+: ", r"\1"),
    Edit("error handling", "generic error", PHP, r"throw new [A-Z]\w+Exception\(", r"throw new \\Exception("),
    Edit(
        "error handling",
        "swallowed error",
        PHP,
        PHP_BODY,
        r"\g<0>        try {\n            $this->refresh();\n        } catch (\\Exception $e) {\n        }\n",
    ),
    Edit("error handling", "exit", PHP, r"throw new [A-Z]\w+Exception\(", "die("),
    Edit("logging", "print for a log call", PY, r"\blogger\.(debug|info|warning|error)\(", "print("),
    Edit("logging", "debugging print", PY, PY_BODY, r'\g<0>    print("here")\n'),
    Edit("logging", "root logger", PY, r"\blogger\.(?=debug|info|warning|error|exception)", "logging."),
    Edit("logging", "print for a log call", GO, r"\bslog\.(Debug|Info|Warn|Error)\(", "fmt.Println("),
    Edit("logging", "second logger", GO, r"\bslog\.(Debug|Info|Warn|Error)\(", "log.Println("),
    Edit("logging", "debugging print", GO, GO_BODY, r'\g<0>\tfmt.Printf("here")\n'),
    Edit("logging", "second logger", PHP, r"\bLog::(info|error)\(", "error_log("),
    Edit("logging", "debugging print", PHP, PHP_BODY, r"\g<0>        var_dump($this);\n"),
    Edit("logging", "echo", PHP, PHP_BODY, r"\g<0>        echo 'here';\n"),
    Edit(
        "data access",
        "SQL beside the ORM",
        PY,
        PY_BODY,
        r'\g<0>    connection.cursor().execute("SELECT id FROM note WHERE kind = %s", [1])\n',
    ),
    Edit("data access", "raw query set", PY, r"\.objects\.filter\(", '.objects.raw("SELECT * FROM note", '),
    Edit(
        "data access", "SQL in a handler", GO, GO_HANDLER, r'\g<0>\th.db.QueryRow("SELECT id FROM note LIMIT $1", 1)\n'
    ),
    Edit(
        "data access",
        "spliced SQL",
        STORAGE,
        r"^func \(s \*\w+\) \w+\(.*\{\n",
        r'\g<0>\ts.db.Exec(fmt.Sprintf("DELETE FROM note WHERE name = %s", name))\n',
    ),
    Edit("data access", "SQL in a model", GO_MODELS, GO_BODY, r'\g<0>\tdb.Exec("DELETE FROM note WHERE id = $1", 1)\n'),
    Edit(
        "data access",
        "SQL beside the ORM",
        PHP,
        PHP_BODY,
        r"\g<0>        $rows = DB::select('SELECT id FROM notes WHERE kind = ?', [1]);\n",
    ),
    Edit("data access", "builder in a controller", CONTROLLERS, PHP_BODY, r"\g<0>        DB::table('notes')->get();\n"),
    Edit("validation", "check skipped", VIEWS, r"\bif form\.is_valid\(\):", "if form.data:"),
    Edit("validation", "refusal removed", VIEWS, r"^( +)if not form\.is_valid\(\):\n(\1 +.*\n)+", ""),
    Edit("validation", "raw field", VIEWS, r"\bform\.cleaned_data\[", "request.POST["),
    Edit(
        "validation",
        "check removed",
        r"_handlers\.go$|/ui/\w+\.go$",
        r"^\tif \w+ := \w+\.Validate\w*\(.*\{\n(\t\t.*\n)+\t\}\n",
        lambda match, path, files: "" if files[path].count(".Validate") == 1 or "_handlers" in path else None,
    ),
    Edit("validation", "raw parameter", GO, r"request\.Query\w+Param\(r, (\"\w+\"), .*?\)", r"r.URL.Query().Get(\1)"),
    Edit(
        "validation",
        "check removed",
        CONTROLLERS,
        r"= \$this->validate\(\$request, (.*\);|\[\n(            .*\n)+        \]\);)",
        "= $request->all();",
    ),
    Edit("validation", "superglobal", CONTROLLERS, r"\$request->(?:get|input)\(('\w+')\)", r"$_POST[\1]"),
    Edit("authentication", "decorator removed", VIEWS, r"^@(login_required|authori[sz]e\w*)\n", ""),
    Edit("authentication", "check removed", GO, r"^\tif !\S*IsAdmin\S* \{\n\t\t.*Forbidden.*\n\t\treturn\n\t\}\n", ""),
    Edit(
        "authentication",
        "check removed",
        CONTROLLERS,
        rf"(?P<head>{PHP_BODY}{_METHOD_LINES})        \$this->check\w*Permission\(.*\n(?P<tail>{_METHOD_LINES}    \}})",
        sole_check,
    ),
    Edit("tests", "other base class", PY_TESTS, r"^(class \w+)\(Base\w+\):", r"\1(unittest.TestCase):"),
    Edit("tests", "bare assert", PY_TESTS, r"self\.assertEqual\(([\w.]+), (\w+)\)$", r"assert \1 == \2"),
    Edit("tests", "camelCase test", PY_TESTS, r"^    def (?P<name>test_[a-z_]+)\(", respell(camel)),
    Edit("tests", "plain function", PY_TESTS, _END, "\n\n\ndef test_note() -> None:\n    Note().save()\n"),
    Edit("tests", "testify", r"_test\.go$", r"^func Test\w+\(t .*\n", r"\g<0>\tassert.Equal(t, 1, count())\n"),
    Edit("tests", "panic", r"_test\.go$", r"(?<=\{\n)\t\tt\.Fatal\(err\)", r"\t\tpanic(err)"),
    Edit(
        "tests",
        "other base class",
        r"Test\.php$",
        r"^(class \w+) extends TestCase",
        r"\1 extends \\PHPUnit\\Framework\\TestCase",
    ),
    Edit("tests", "camelCase test", r"Test\.php$", r"function (?P<name>test_[a-z_]+)\(", respell(camel)),
    Edit("tests", "bare assert", r"Test\.php$", r"(?<=^        )\$this->assertTrue\(", "assert("),
)


def plants(repository: str, files: Files, seed: int, per_topic: int) -> list[Plant]:
    """Each topic's kinds of edit take turns, as far as they have places."""
    draw = random.Random(f"{seed} {repository}")
    # A stray script in another language has no conventions to depart from.
    main = Counter(posixpath.splitext(path)[1] for path in files).most_common(1)[0][0]
    by_topic: defaultdict[str, list[list[Plant]]] = defaultdict(list)
    for edit in EDITS:
        found = [plant for plant in _candidates(repository, edit, files) if plant.path.endswith(main)]
        by_topic[edit.topic].append(draw.sample(found, min(per_topic, len(found))))
    return [
        plant
        for kinds in by_topic.values()
        for plant in [own[turn] for turn in range(per_topic) for own in kinds if turn < len(own)][:per_topic]
    ]


def _candidates(repository: str, edit: Edit, files: Files) -> Iterator[Plant]:
    for path, text in files.items():
        if not re.search(edit.paths, path):
            continue
        for match in re.finditer(edit.old, text, re.MULTILINE):
            new = match.expand(edit.new) if isinstance(edit.new, str) else edit.new(match, path, files)
            if new is not None:
                line, moved = text.count("\n", 0, match.start()) + 1, edit.rename(path) if edit.rename else ""
                yield Plant(repository, edit.topic, path, line, match[0], new, moved, edit.kind)
