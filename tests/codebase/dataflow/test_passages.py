"""A flow into another file is followed again only when the functions that it went through have changed."""

import random

import pytest

from hybridflow.codebase.dataflow.cross_file import CrossFile
from hybridflow.flows import audit

PYTHON = {
    "view.py": "from store import Store\ndef show(request):\n    Store().find(request.GET['a'])\n",
    "store.py": """
        class Store:
            def unused(self, text):
                return text
            def narrow(self, text):
                return int(text)
            def find(self, text):
                cursor.execute(f"SELECT 1 FROM t WHERE a = {self.narrow(text)}")
        """,
}
JAVASCRIPT = {
    "view.js": "const { find } = require('./store')\napp.get('/a', (req, res) => find(req.query.a))\n",
    "store.js": """
        function unused(text) {
          return text
        }
        function narrow(text) {
          return parseInt(text)
        }
        function find(text) {
          return db.query(`SELECT 1 FROM t WHERE a = ${narrow(text)}`)
        }
        module.exports = { find, unused }
        """,
}


def findings(repo, **options):
    return audit(repo=repo.root, only=["security"], no_engine=True, **options).findings


@pytest.mark.parametrize(
    ("files", "old", "new", "is_followed_again"),
    [
        (PYTHON, "return text", "more = text\n        return more", False),
        (PYTHON, "class Store", "def added(value):\n    return value\n\n\nclass Store", False),
        (PYTHON, "int(text)", "text", True),
        (PYTHON, "    def find", "    def narrow(self, text):\n        return text\n    def find", True),
        (JAVASCRIPT, "return text", "return text.trim()", False),
        (JAVASCRIPT, "parseInt(text)", "text", True),
    ],
)
def test_an_edit_costs_only_what_depends_on_it(make_repo, monkeypatch, files, old, new, is_followed_again):
    repo, computed, compute = make_repo(files), [], CrossFile._computed
    assert findings(repo) == []
    (store,) = repo.root.glob("store.*")
    store.write_text(store.read_text().replace(old, new))
    monkeypatch.setattr(CrossFile, "_computed", lambda own, job: computed.append(job.path) or compute(own, job))
    assert len(findings(repo)) == is_followed_again
    assert any(path.startswith("view") for path in computed) == is_followed_again


@pytest.mark.parametrize("files", [PYTHON, JAVASCRIPT])
def test_after_any_edits_the_result_is_a_cold_one(make_repo, files):
    repo, chance, counts = make_repo(files), random.Random(3), set()
    (store,) = repo.root.glob("store.*")
    lines = store.read_text().split("\n")
    for _ in range(25):
        at = chance.choice([at for at, line in enumerate(lines) if "return" in line])
        indent, returned = lines[at].split("return ")
        if chance.random() < 0.5:
            lines.insert(at, indent + chance.choice(["", "other = text", "log(text)"]))
        elif "query" not in returned:
            lines[at] = (
                f"{indent}return {chance.choice(['text', 'int(text)' if files is PYTHON else 'parseInt(text)'])}"
            )
        store.write_text("\n".join(lines))
        warm = findings(repo)
        assert warm == findings(repo, no_cache=True)
        counts.add(len(warm))
    assert counts == {0, 1}
