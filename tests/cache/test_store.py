import os
import pathlib

import diskcache
from pydantic import TypeAdapter

from hybridflow.cache.store import Store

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
