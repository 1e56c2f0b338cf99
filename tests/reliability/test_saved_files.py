"""The files that people write for hybridflow, saved as their editors do."""

import json
from pathlib import Path

import pytest

AGENT = "---\nname: café-lead\ndescription: Leads work on orders and cafés\ntools: Agent, Bash, Edit\n---\nUse the Agent tool, then run `make` with Bash.\n"
RULES = {"rules": [{"name": "café", "weight": 11, "triggers": ["café"]}]}
FILES = {
    ".hybridflow.toml": 'exclude = ["café/"]\n[thresholds]\nresearch = 10.5\n',
    ".claude/config/complexity-rules.json": json.dumps(RULES, indent=1, ensure_ascii=False),
    ".claude/agents/lead.md": AGENT,
    "accepted.json": (Path(__file__).parents[1] / "releases/format-1/baseline.json").read_text(),
}


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n"), ("utf-16-le", "\n"), ("cp1252", "\r\n")],
)
def test_settings_rules_baselines_and_agents_read_like_clean_ones(server, shop, cli, injection, encoding, newline):
    shop.write({"café/views.py": injection()})

    def results(encoding, newline):
        shop.write({name: text.replace("\n", newline).encode(encoding) for name, text in FILES.items()})
        common = "--repo", shop, "--format", "json"
        route = cli("route", "Tidy the café orders", *common).json()
        audit = cli("audit", "--only", "security", "--baseline", shop.root / "accepted.json", *common).json()
        return route, cli("check-agents", *common).json()["agents"], audit["findings"], audit["remaining"]

    route, agents, new, remaining = clean = results("utf-8", "\n")
    assert ([each["rule"] for each in route["score"]["triggers"]], route["path"]) == (["café"], "research")
    assert (len(agents), new, bool(remaining)) == (1, [], True)
    assert results(encoding, newline) == clean


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("exclud = []", "exclude"),
        ("[audit]\nlow_confidense = true", "low_confidence"),
        ('[[audit.overrides]]\nseverity = "off"\npath = ["a"]', "paths"),
        ('[[audit.overrides]]\nseverity = "off"\nrules = ["sql-injecton"]', "sql-injection"),
    ],
)
def test_a_mistyped_setting_is_named_with_the_nearest(shop, cli, text, meant):
    result = cli("audit", "--repo", shop.write({".hybridflow.toml": text}))
    assert (result.status, f"Did you mean {meant!r}?" in result.err) == (2, True), result.err
