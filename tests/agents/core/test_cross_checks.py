import pytest

from hybridflow.flows import ask
from hybridflow.reports.brief import brief_outline
from hybridflow.reports.terminal import to_text

SENDER = """
    import requests


    class {name}Sender:
        def send(self, message):
            return requests.post("https://{lower}.example/hook", json=message, timeout=5{more})
"""
NAMES = ("Slack", "Google Chat", "Pager Duty", "Ops Genie", "Microsoft Teams", "Apple Push")


def senders(more=""):
    files = {
        f"notify/senders/{name.lower().replace(' ', '_')}.py": SENDER.format(
            name=name.replace(" ", ""), lower=name.split()[0].lower(), more=more if name == "Slack" else ""
        )
        for name in NAMES
    }
    registry = 'from notify.senders.slack import SlackSender\n\nSENDERS = {"slack": SlackSender}\n'
    return files | {"notify/registry.py": registry}


def revisions(brief):
    return [decision for decision in brief.consensus.decisions if decision.revision]


def text(brief):
    return " ".join(to_text(brief_outline(brief)).split())


@pytest.mark.parametrize("more", ["", ", verify=False"])
def test_security_warns_of_a_fault_in_the_code_that_a_step_copies(server, make_repo, more):
    brief = ask("Add a Zulip sender like Slack, with authentication", repo=make_repo(senders(more)).root)
    (step,) = (step for step in brief.plan if step.new_paths == ["notify/senders/zulip.py"])
    assert [caution.evidence[0].place for caution in step.cautions] == (["notify/senders/slack.py:6"] if more else [])
    assert [decision.positions[1].agent for decision in revisions(brief)] == (["security"] if more else [])
    assert ("Do not copy notify/senders/slack.py:6" in text(brief)) == bool(more)


def test_pattern_renames_a_new_file_that_was_named_after_the_odd_one_out(server, make_repo):
    files = {path.replace(".py", "_sender.py") if "_" in path else path: code for path, code in senders().items()}
    brief = ask("Add a Zulip sender like Slack", repo=make_repo(files).root)
    (decision,) = revisions(brief)
    assert [path for step in brief.plan for path in step.new_paths] == ["notify/senders/zulip_sender.py"]
    assert "5 of the 6 files beside `notify/senders/zulip.py` are named `*_sender.py`" in decision.reason
    assert "Pattern changed the step" in text(brief)
    assert "zulip.py" not in brief.summary


EXPORTS = {
    "app.py": """
        from flask import Flask

        from billing.output import export_invoices

        app = Flask(__name__)


        @app.get("/download")
        def download():
            return export_invoices()
    """,
    "billing/output.py": "def export_invoices():\n    return rows()\n",
    "invoices/csv_export.py": """
        def export_invoices():
            '''Export the invoices as CSV, with a header row.'''
            return csv_header() + csv_rows()
    """,
}


def test_explore_takes_a_step_off_a_function_that_nothing_reaches(server, make_repo):
    brief = ask("Make the CSV export of invoices skip its header row", repo=make_repo(EXPORTS).root)
    (decision,) = revisions(brief)
    assert "Nothing calls `export_invoices` in `invoices/csv_export.py`. `GET /download` reaches" in decision.reason
    edited = [path for step in brief.plan for path in step.paths]
    assert (edited[0], "invoices/csv_export.py" in edited) == ("billing/output.py", False)
    assert brief.summary.startswith("Make it in `billing/output.py`.")


def test_a_function_that_is_in_use_keeps_its_step(server, make_repo):
    job = {"jobs.py": "from invoices.csv_export import export_invoices\n\nexport_invoices()\n"}
    brief = ask("Make the CSV export of invoices skip its header row", repo=make_repo(EXPORTS | job).root)
    assert (revisions(brief), brief.plan[0].paths) == ([], ["invoices/csv_export.py"])
    assert "Consensus" not in text(brief)
