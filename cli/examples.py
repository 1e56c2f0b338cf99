"""What `--help` shows under each command."""

_TASK = '"Add rate limiting to the API"'

# The empty name is the program itself.
EXAMPLES = {
    "": (f"ask {_TASK}", "audit", "ask --help"),
    "ask": (f"ask {_TASK}", f"ask {_TASK} --path research --verbose", 'ask "/security the upload handler"'),
    "route": (f"route {_TASK}", f"route {_TASK} --risk high-impact --format json"),
    "search": ('search "where sessions expire"', 'search "parse_date" --limit 3 --repo ../shop'),
    "audit": (
        "audit",
        "audit --since main --fail-on high",
        "audit --write-baseline accepted.json",
        "audit --only security --output report.html",
    ),
    "rules": ("rules", "rules sql-injection"),
    "schedule": ('schedule add nightly --cron "0 2 * * *"', "schedule run nightly", "schedule list"),
    "runs": ("runs --limit 5", "runs show 3f2a"),
    "tools": ("tools list", "tools approve github"),
    "check-agents": ("check-agents", "check-agents plugins/ --strict"),
    "advise": ("advise", "advise accept release-steps"),
    "init": ("init",),
    "mcp": ("mcp --repo ../shop",),
    "hook": ("hook",),
    "ui": ("ui",),
    "engine": ("engine status", "engine start --foreground"),
    "cache": ("cache stats", "cache clear"),
    "completion": ("completion bash", "completion zsh", "completion fish"),
}


def epilogue(name: str) -> str:
    """As Markdown."""
    return "Examples:\n\n" + "\n".join(f"- `hybridflow {example}`" for example in EXAMPLES[name])
