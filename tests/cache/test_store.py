import os
import pathlib

import diskcache
import pytest
from pydantic import TypeAdapter

from hybridflow.cache.store import Codec, Store

TEXT = TypeAdapter(str)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return pathlib.Path.touch, (self.path,)


def test_a_planted_pickle_is_a_miss_and_never_runs(tmp_path):
    with diskcache.Cache(tmp_path / "store") as planted:
        planted["answer:1"] = Trap(tmp_path / "ran")
        planted[Trap(tmp_path / "ran")] = 1
    store = Store(tmp_path / "store", 1)
    assert store.get("answer:1", TEXT) is None
    assert store.counts()["answer"] == 1
    assert not (tmp_path / "ran").exists()


def test_a_damaged_store_is_a_miss_and_recovers(tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/cache.db").write_bytes(b"not a database" * 100)
    store = Store(tmp_path / "store", 1)
    assert store.get("k", TEXT) is None
    store.put("k", "value", TEXT)
    assert store.get("k", TEXT) == "value"
    assert store.get("k", TypeAdapter(int)) is None


def test_the_oldest_entries_go_when_the_cap_is_reached(tmp_path):
    store = Store(tmp_path / "store", 1)
    for number in range(100):
        store.put(f"k{number}", os.urandom(20_000).hex(), TEXT)
    assert store.get("k0", TEXT) is None
    assert store.get("k99", TEXT) is not None
    assert store.size() <= 1_000_000


@pytest.mark.parametrize("value", ["value", ""])
def test_a_value_is_computed_once_even_when_it_is_empty(tmp_path, value):
    store = Store(tmp_path / "store", 1)
    assert store.get_or_compute("k", TEXT, lambda: value) == value
    assert store.get_or_compute("k", TEXT, lambda: "computed again") == value


def test_without_a_key_the_store_is_not_opened(tmp_path):
    assert Store(tmp_path / "store", 1).get_or_compute(None, TEXT, lambda: "value") == "value"
    assert not (tmp_path / "store").exists()


def test_a_value_is_not_stored_when_computing_it_found_a_changed_file(tmp_path):
    store, changed = Store(tmp_path / "store", 1), []

    def compute():
        changed.append("app.py")
        return "value"

    assert store.get_or_compute("k", TEXT, compute, keep=lambda _: not changed) == "value"
    assert not store.has("k")


def test_a_damaged_value_is_computed_again_and_replaced(tmp_path):
    store = Store(tmp_path / "store", 1)
    store.put_many({"k": b"{"})
    assert store.get_or_compute("k", TEXT, lambda: "value") == "value"
    assert store.get("k", TEXT) == "value"


def test_a_codec_can_refuse_to_read_and_to_write(tmp_path):
    store = Store(tmp_path / "store", 1)
    codec = Codec(
        read=lambda document: None if document == b"stale" else document.decode(),
        write=lambda text: None if text == "too deep" else text.encode(),
    )
    assert store.get_or_compute("k", codec, lambda: "too deep") == "too deep"
    assert not store.has("k")
    assert store.get_or_compute("k", codec, lambda: "stale") == "stale"
    assert store.get_or_compute("k", codec, lambda: "fresh") == "fresh"
    assert store.get_or_compute("k", codec, lambda: "computed again") == "fresh"
