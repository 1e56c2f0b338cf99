"""From the sender of an event, a signal or a queued job to whoever receives it. Both sides name the same key."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...files import words
from ...files.families import family_of
from ...files.roles import role_of
from ...program import Program
from ...semantic.terms import Occurrence
from ...semantic.uses import Holding, UseFinder
from . import vocabulary
from .calls import CallHops
from .units import Hop, Unit, Units

_FILES_READ = 200
# The first stem of the key that saving a model sends. No word has it.
_SAVED = "<saved>"
# A call's first argument, if that is a text, a constant, a signal or a new event.
_FIRST = re.compile(
    r"""(?:<[^()]*>)?\(\s*\[?\s*(?:["'`](?P<text>[\w .:/-]{3,80})["'`]"""
    r"""|(?:new\s+)?(?:\w+(?:\.|::|\\))*?(?P<name>[A-Za-z_]\w+)(?:::class|\.class)?\s*[,()\]{])"""
)
_CASE = re.compile(r"(?:\bcase|[=!]==?)\s+(?:\w+(?:\.|::))+([A-Z]\w+)\b")
_PARAMETER = re.compile(r"\(\s*(?:self,\s*)?(?:\w+\s*:\s*)?([A-Z]\w+)")
_LISTENERS = re.compile(r"Listener|Subscriber|Observer")
_QUEUE = re.compile(r"(?i)queue|_q\b")
_TAKEN = re.compile(rf"(?:<-\s*|\brange )(?:\w+\.)*(\w+)|(\w+)\.(?:{'|'.join(sorted(vocabulary.TAKES))})\(")


class Key(NamedTuple):
    # So that `mailQueue` meets `MAIL_QUEUE`, and a constant meets its text.
    stems: tuple[str, ...]
    spelled: str


class Listener(NamedTuple):
    key: Key
    unit: Unit
    is_worker: bool = False
    case: tuple[int, int] | None = None


def _key(spelled: str) -> Key:
    return Key(words.stems(spelled), spelled)


def _saving(model: str, event: str = "") -> Key:
    return Key((_SAVED, *words.stems(model)), event + model)


def _receiver(call: Occurrence) -> str:
    return call.chain.rpartition(".")[0].rpartition(".")[2]


def _taken(text: str) -> list[str]:
    return ["".join(groups) for groups in _TAKEN.findall(text)]


def _is_named_queue(name: str) -> bool:
    return _QUEUE.search(name) is not None and len(words.parts(name)) > 1


class MessageHops:
    def __init__(self, program: Program, units: Units, calls: CallHops, uses: UseFinder, holding: Holding) -> None:
        self._program, self._units, self._calls, self._uses, self._holding = program, units, calls, uses, holding
        self._words = vocabulary.vocabulary_of(program.libraries)
        self._by_key: dict[Key, list[Listener]] = {}
        self._listeners: dict[str, list[Listener]] = {}

    def at(self, unit: Unit, occurrence: Occurrence) -> Iterator[Hop]:
        if occurrence.kind == "call":
            yield from self._sent(unit, occurrence)
            yield from self._through_named_queue(unit, occurrence)
        if self.is_put(unit, occurrence):
            yield from self._through_channel(unit, occurrence)

    def listeners(self, path: str) -> list[Listener]:
        if path not in self._listeners:
            self._listeners[path] = [found for found in self._listening(path) if self._is_telling(found.key)]
        return self._listeners[path]

    def spellings(self, key: Key) -> list[str]:
        """The names by which the files on the other side can be found."""
        if key.stems[0] == _SAVED:
            return key.spelled.split()[-1:]
        parts = words.parts(key.spelled)
        camel = "".join(parts[:1] + [part.title() for part in parts[1:]])
        return list(dict.fromkeys([key.spelled, "_".join(parts).upper(), camel]))

    def keys_sent(self, unit: Unit, occurrence: Occurrence) -> list[Key]:
        word, receiver = occurrence.word, _receiver(occurrence)
        if saved := self._words.model_saved(occurrence.chain):
            return [_saving(saved)]
        is_queue = _QUEUE.search(receiver) is not None
        if word not in self._words.sends and not (is_queue and word in self._words.adds):
            return []
        if self._words.is_no_message(occurrence.chain):
            return []
        keys = self._first_argument(unit.path, occurrence)
        # A signal, a queue and an event's class are themselves the key.
        is_name = receiver.isidentifier() and len(words.stems(receiver)) > 1
        if is_name and (is_queue or word.startswith(("send", "dispatch", "asend"))):
            keys.append(_key(receiver))
        return [key for key in keys if self._is_telling(key)]

    def is_put(self, unit: Unit, occurrence: Occurrence) -> bool:
        """Whether a name is a channel or a queue within the process, and something is put into it here."""
        if occurrence.kind != "read":
            return False
        text = self._units[unit.path].text(occurrence.line)
        if "<-" in text:
            return f"{occurrence.word} <- " in text
        return _QUEUE.search(text) is not None and any(f"{occurrence.word}.{put}(" in text for put in vocabulary.PUTS)

    def queues_read(self, unit: Unit) -> list[str]:
        """The queues that a unit takes from, if their names are long enough to stand for one queue everywhere."""
        names = (name for _, text in self._units[unit.path].own_lines(unit) for name in _taken(text))
        return [name for name in dict.fromkeys(names) if _is_named_queue(name)]

    def _is_of_queue(self, call: Occurrence) -> bool:
        return call.word in self._words.of_queues or _QUEUE.search(call.chain) is not None

    def _sent(self, unit: Unit, occurrence: Occurrence) -> Iterator[Hop]:
        for key in self.keys_sent(unit, occurrence):
            is_queue = self._is_of_queue(occurrence)
            for listener in self._listening_for(key):
                if is_queue == listener.is_worker:
                    kind = "queue" if is_queue else "event"
                    yield Hop(unit, occurrence.line, kind, listener.unit, listener.key.spelled, case=listener.case)

    def _listening_for(self, key: Key) -> list[Listener]:
        if key not in self._by_key:
            names = self.spellings(key)
            if key.stems[0] == _SAVED:
                model = "".join(map(str.title, words.parts(key.spelled)))
                names = [*self._words.save_signals, *(model + ending for ending in vocabulary.OBSERVERS)]
            paths = sorted({path for name in names for path in self._holding(name)})
            paths = [path for path in paths if role_of(path) == "source" and family_of(path)][:_FILES_READ]
            paths = [path for path in paths if self._may_listen(path, names)]
            self._by_key[key] = [
                found for path in paths for found in self.listeners(path) if found.key.stems == key.stems
            ]
        return self._by_key[key]

    def _may_listen(self, path: str, names: list[str]) -> bool:
        """Going by its text, which is far quicker than cutting it into units."""
        text = self._program.text(path)
        if not any(name in text for name in names):
            return False
        return bool(_LISTENERS.search(path) or self._words.registers.search(text))

    def _listening(self, path: str) -> Iterator[Listener]:
        file = self._units[path]
        for unit, occurrences in file.occurrences.items():
            for occurrence in occurrences:
                if occurrence.word in self._words.listens and occurrence.kind in ("call", "decorator"):
                    keys = self._keys_heard(unit, occurrence)
                    for target, lines in self._run_for(unit, occurrence) if keys else []:
                        yield from (Listener(key, target, self._is_of_queue(occurrence), lines) for key in keys)
            if unit.name in self._words.run_methods:
                yield from self._cases(unit)
            for ending in vocabulary.OBSERVERS:
                if unit.owner.endswith(ending) and unit.name in self._words.observes_save:
                    yield Listener(_saving(unit.owner.removesuffix(ending), f"{unit.name} of "), unit)
            is_typed = _LISTENERS.search(path) and vocabulary.TYPED_LISTENER.fullmatch(unit.name)
            if is_typed and (parameter := _PARAMETER.search(file.text(unit.line) + file.text(unit.line + 1))):
                yield Listener(_key(parameter[1]), unit)

    def _cases(self, worker: Unit) -> Iterator[Listener]:
        file = self._units[worker.path]
        tests = [(line, name) for line, text in file.own_lines(worker) for name in _CASE.findall(text)]
        labels = [line for line, _ in tests if file.text(line).lstrip().startswith("case ")]
        for line, name in tests:
            # Labels that stand together share their code.
            later = (label - 1 for label in labels if label > line and label - 1 not in labels)
            yield Listener(_key(name), worker, True, (line, next(later, worker.end)) if line in labels else None)

    def _keys_heard(self, unit: Unit, occurrence: Occurrence) -> list[Key]:
        before, after = self._units[unit.path].around(occurrence)
        if saved := self._words.on_save.search(before + after):
            return [_saving(saved[2], f"{saved[1]} of ")]
        receiver = _receiver(occurrence)
        if occurrence.word == "connect":
            # A signal may be imported under another name.
            meant = self._program.resolver.resolve(unit.path, occurrence.line, receiver).known
            return [_key(name) for name in (receiver, *(found.symbol.name for found in meant)) if "_" in name][:1]
        queue = [_key(receiver)] if _QUEUE.search(receiver) and len(words.stems(receiver)) > 1 else []
        # Only where a queue's handler is given a text first does it take just some of the jobs.
        is_selective = not queue or after.lstrip("( ").startswith(("'", '"'))
        return self._first_argument(unit.path, occurrence) if is_selective else queue

    def _run_for(self, unit: Unit, occurrence: Occurrence) -> list[tuple[Unit, tuple[int, int] | None]]:
        """What a registration has run: the decorated code, the functions that it names, or a callback's lines."""
        if occurrence.kind == "decorator":
            decorated = self._calls.run_methods(unit.definition) if unit.kind == "class" else [unit]
            return [(target, None) for target in decorated]
        file = self._units[unit.path]
        last = occurrence.line + (2 if file.text(occurrence.line).rstrip().endswith("(") else 0)
        named = (found for found in file.occurrences[unit] if occurrence.line <= found.line <= last)
        hops = (hop for found in named if found.kind == "read" for hop in self._calls.at(unit, found))
        if functions := [hop.target for hop in hops if hop.target.kind == "function"]:
            return [(target, None) for target in functions]
        functions_here = self._program.resolver.sources.scopes(unit.path).functions
        inline = [(found.line, found.end) for found in functions_here if occurrence.line <= found.line <= last]
        return [(unit, max(inline, key=lambda lines: lines[1]))] if inline else []

    def _first_argument(self, path: str, occurrence: Occurrence) -> list[Key]:
        first = _FIRST.match(self._units[path].around(occurrence)[1])
        if first is None:
            return []
        name = first["name"]
        # Any other name is a variable, which may hold anything.
        is_fixed = name is None or name[0].isupper() or occurrence.word == "receiver"
        return [_key(name or first["text"])] if is_fixed else []

    def _is_telling(self, key: Key) -> bool:
        return bool(key.stems) and key.spelled.lower() not in vocabulary.COMMON_KEYS

    def _through_named_queue(self, unit: Unit, call: Occurrence) -> Iterator[Hop]:
        """A queue that is passed around has no one definition, but tends to keep its name."""
        if call.word not in vocabulary.PUTS or not _is_named_queue(queue := _receiver(call)):
            return
        for path in (path for path in self._holding(queue) if role_of(path) == "source"):
            for line, text in enumerate(self._program.lines(path), start=1):
                if queue in text and queue in _taken(text):
                    yield Hop(unit, call.line, "channel", self._units[path].at(line), queue)

    def _through_channel(self, unit: Unit, occurrence: Occurrence) -> Iterator[Hop]:
        """To the functions that take from the same field, or that are started with it."""
        meaning = self._program.resolver.meaning(unit.path, occurrence)
        for channel in meaning.known or [found for found, _ in meaning.targets if found.path == unit.path]:
            for path, use in self._uses.of(channel).sure:
                if role_of(path) != "source":
                    continue
                file = self._units[path]
                user = file.at(use.line)
                on_line = (found for found in file.occurrences[user] if found.line == use.line)
                started = [h.target for found in on_line for h in self._calls.at(user, found) if h.kind == "background"]
                for target in [user] if occurrence.word in _taken(file.text(use.line)) else started:
                    yield Hop(unit, occurrence.line, "channel", target, occurrence.word)
