"""Many commands at once, and files that change under them."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

from hybridflow.flows import ask, audit

KINDS = ["search", "ask", "hook", "route", "audit", "search", "ask", "research", "cache", "search"] * 2


def test_twenty_mixed_commands_with_edits_going_on_and_the_runner_killed(
    runner, shop, process, modules, injection, eventually
):
    shop.write(modules(35))
    resident, done = runner.find(), threading.Event()

    def save(name, text):
        # As an editor does, so that no command sees half a file.
        (draft := shop.root.parent / f"draft-{name}").write_text(text)
        draft.replace(shop.root / name)

    def edit():
        number = 0
        while not done.wait(0.3):
            save("busy.py", f"def busy_{(number := number + 1)}(): pass\n")

    def run(number):
        """Each adds a file first, which its answer has to know."""
        kind, name = KINDS[number], f"tally_{'klmnopqrstuvwxyzabcd'[number] * 4}"
        save(path := f"{name}.py", injection(name, name))
        prompt, common = f"Fix {name}", ("--repo", shop, "--format", "json")
        if kind == "hook":
            result = process("hook", input=json.dumps({"prompt": prompt, "cwd": str(shop.root)}))
            assert (result.status, result.err) == (0, "")
            return
        arguments = {"research": ["ask", prompt, "--path", "research"], "audit": ["audit"], "cache": ["cache", "stats"]}
        result = process(*arguments.get(kind, [kind, prompt]), *common)
        assert "hybridflow: " not in result.err
        answer = result.json()
        # The one way to be incomplete here is to say that the busy file changed.
        assert result.status == 0 or any("`busy.py` changed" in each for each in answer["notes"]), answer
        if kind == "audit":
            assert path in [each["path"] for each in answer["findings"]]
        elif kind in ("search", "ask", "research"):
            assert answer["files"][0]["path"] == path

    with ThreadPoolExecutor(len(KINDS) + 1) as pool:
        pool.submit(edit)
        try:
            commands = [pool.submit(run, number) for number in range(len(KINDS))]
            eventually(lambda: len(resident.children()) > 1)
            runner.kill(resident)
            for command in commands:
                command.result()
        finally:
            done.set()

    save("busy.py", "def settled_at_last(): pass\n")
    found = process("search", "settled_at_last", "--repo", shop, "--format", "json").json()["files"]
    assert [each["name"] for each in found[0]["symbols"]] == ["settled_at_last"]
    warm, cold = audit(repo=shop.root), audit(repo=shop.root, no_cache=True)
    assert warm.complete and warm.findings == cold.findings


def test_what_an_agent_reads_after_a_change_is_not_kept_under_the_old_hash(server, make_repo, process, injection):
    """The change comes when the agents have begun, which may be in processes of their own."""
    repo = make_repo({"views.py": injection()})
    change = f"""
        import pathlib
        from hybridflow.agents.audit import scanning
        def changing(real):
            def call(*arguments):
                pathlib.Path({str(repo.root / "views.py")!r}).write_text("\\n\\n\\ndef find(request): pass\\n")
                return real(*arguments)
            return call
        scanning.scan = changing(scanning.scan)
    """
    result = process("audit", "--repo", repo, "--format", "json", before=change)
    assert (result.status, result.json()["notes"]) == (3, ["`views.py` changed during the run. Run it again."])
    repo.write({"views.py": injection()})
    assert [(each.rule, each.line) for each in audit(repo=repo.root).findings] == [("sql-injection", 2)]
    assert [each.line for each in ask("Check if find is secure", repo=repo.root).findings] == [2]
