import re
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.agents.security import examine, rules
from hybridflow.agents.security.knowledge import knowledge
from hybridflow.agents.security.prefilter import FAULT, SOURCE, Prefilter
from hybridflow.codebase.libraries.format.names import spellings
from hybridflow.codebase.libraries.format.security import FlowRule, SettingRule
from hybridflow.codebase.libraries.format.written import WrittenIndex
from hybridflow.codebase.libraries.loading import Packs
from hybridflow.config.errors import InputError

OWN = ".hybridflow/libraries/ours.toml"
PROJECT = Path(__file__).parents[3]
FAMILIES = ["python", "javascript", "go", "php", "java"]


def test_packs_can_name_every_rule_that_a_library_decides():
    named = {*get_args(FlowRule), *get_args(SettingRule)}
    assert rules.FAULTS.keys() ^ named == {"sql-quoted-value", "raw-html"}


def test_the_example_in_the_docs_reports_its_marked_lines(found):
    page = (PROJECT / "docs/packs-security.md").read_text()
    pack, source = (re.findall(rf"(?ms)^```{language}\n(.*?)^```", page)[0] for language in ("toml", "python"))
    files = {
        OWN: pack,
        "app/db.py": "def raw_query(text):\n    return send(text)\ndef as_column(name):\n    return name\n",
        "app/inbox.py": "def next_message():\n    return receive()\n",
        "app/views.py": source,
    }
    marked = [(at, line.partition("# ")[2]) for at, line in enumerate(source.splitlines(), start=1) if "# " in line]
    assert sorted((finding.line, finding.rule) for finding in found(files)) == marked


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ('sinks = [{ rule = "sql-injecton", calls = "a.b" }]', "Did you mean 'sql-injection'?"),
        ('sinks = [{ rule = "sql-injection" }]', "sinks[1]: this names nothing"),
        ('sinks = [{ rule = "sql-injection", calls = "a.b", arguments = 1.5 }]', "by its position"),
        ('sinks = [{ rule = "sql-injection", calls = "a.b", when = { is = true } }]', "need an `argument`"),
        ('sanitisers = [{ calls = "a.b", clears = "htm" }]', "Did you mean 'html'?"),
        ('settings = [{ rule = "debug-on", written = "A" }]', "which value is unsafe"),
        ('effects.pases.calls = "a.b"', "Did you mean 'passes'?"),
        ('owners = [{ model = "Invoice" }]', "through: this key is missing"),
    ],
)
def test_a_wrong_entry_is_refused_with_its_place(make_repo, entry, said):
    with pytest.raises(InputError, match=re.escape(said)):
        make_repo({OWN: f'language = "python"\n[security]\n{entry}\n'}, git=False).codebase()


def test_a_changed_pack_changes_a_cached_result(make_repo):
    repo = make_repo({"a.py": "import shelf\ndef view(request):\n    shelf.keep(request.GET['a'])\n"}, git=False)
    assert examine(repo.codebase(), ["a.py"]).findings == []
    repo.write({OWN: 'language = "python"\n[[security.sinks]]\nrule = "code-injection"\ncalls = "shelf.keep"\n'})
    assert [finding.rule for finding in examine(repo.codebase(), ["a.py"]).findings] == ["code-injection"]


@pytest.mark.parametrize(
    ("pattern", "fitting", "others"),
    [
        (
            "*.cursor.execute",
            "cursor.execute self._cursor.execute a.b.CURSOR.Execute",
            "cursor().execute execute cursor._execute",
        ),
        ("db.*().Order", "db.Order DB.Model().Where().Order", "db.order db.items.Order s.db.Order"),
        ("*.{,*_}password", "password user.oldPassword DB_PASSWORD", "passwords nopassword password.length"),
        ("*.objects.*().*", "Note.objects.get Note.objects.all().first", "Note.objects objects().get"),
    ],
)
def test_a_written_pattern_fits_by_its_parts(pattern, fitting, others):
    index = WrittenIndex([([pattern], True)])
    assert [chain for chain in (*fitting.split(), *others.split()) if index.find(chain)] == fitting.split()


@pytest.mark.parametrize("family", FAMILIES)
@given(st.data())
def test_the_prefilter_rules_out_no_chain_that_an_entry_fits(family, data):
    known = knowledge(Packs(), family)
    entries = [
        (leads_to, pattern)
        for section, _ in known.sections
        for leads_to, own in ((SOURCE, (*section.sources, *section.requests)), (FAULT, section.unsafe_calls))
        for entry in own
        for pattern in (*entry.written, *getattr(entry, "calls", ()))
    ]
    leads_to, pattern = data.draw(st.sampled_from(entries))
    chain = data.draw(st.sampled_from(spellings(pattern))).replace("*", data.draw(st.sampled_from(["x", "Ab"])))
    prefilter, words = Prefilter(known), re.findall(r"\w+", chain)
    prefilter.seen.update(words)
    assert prefilter.leads(words) & leads_to
