import pytest

from hybridflow.agents.core.checking import check

CHANNELS = {
    "channels/base.py": "class Channel:\n    def notify(self, text):\n        raise NotImplementedError\n",
    "channels/chat.py": """
        import requests
        from .base import Channel

        class Chat(Channel):
            supports_markdown = True

            def notify(self, text):
                requests.post("https://chat.example", text)
    """,
    "channels/pager.py": """
        from net import safe_request
        from .base import Channel

        class Pager(Channel):
            supports_markdown = False

            def notify(self, text):
                safe_request(text)
    """,
    "channels/console.py": """
        from .base import Channel

        class Console(Channel):
            supports_markdown = True

            def notify(self, text):
                print(text)
    """,
    "channels/quiet.py": "from .console import Console\n\nclass Quiet(Console):\n    pass\n",
    "net.py": "from requests import get as load\n\ndef safe_request(url):\n    return load(url)\n",
}
ROUTES = {
    "app.js": """
        const app = express();
        app.get("/api/notes", requireLogin, (req, res) => res.json([]));
        app.delete("/api/notes/:id", requireLogin, requireAdmin, (req, res) => res.end());
        app.get("/api/status", (req, res) => res.json({}));
        app.post("/api/collect", (req, res) => { checkAuth(req, { skipAuth: true }); });
        app.post("/login", (req, res) => res.end());
        app.get("/api/lost", elsewhere.handler);
    """
}


def ask(repo, prompt):
    report, dropped = check(repo.analyse("explore", prompt, "inventory"), repo.codebase())
    assert dropped == 0
    return report.answer


def places(answer, heading="The list"):
    return sorted(place.place for claim in answer.claims if claim.heading == heading for place in claim.evidence)


def test_the_subclasses_of_a_base_include_those_of_its_subclasses(make_repo):
    answer = ask(make_repo(CHANNELS), "What channels do we have?")
    assert answer.summary.startswith("4 subtypes of `Channel`")
    assert places(answer) == [
        "channels/chat.py:4",
        "channels/console.py:3",
        "channels/pager.py:4",
        "channels/quiet.py:3",
    ]
    assert answer.certainty == "likely"


def test_a_base_that_is_spelled_makes_the_list_sure(make_repo):
    answer = ask(make_repo(CHANNELS), "every class that extends Console")
    assert (answer.certainty, places(answer)) == ("sure", ["channels/quiet.py:3"])


def test_a_condition_keeps_the_members_that_switch_it_on(make_repo):
    answer = ask(make_repo(CHANNELS), "Which channels can render markdown?")
    assert "2 of the 4 subtypes of `Channel` have `supports_markdown`" in answer.summary
    assert places(answer) == ["channels/chat.py:5", "channels/console.py:4"]
    assert places(answer, "The others") == ["channels/pager.py:4", "channels/quiet.py:3"]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Which channels make HTTP requests?", ["channels/chat.py:8", "channels/pager.py:8"]),
        ("Which channels never make HTTP requests?", ["channels/console.py:3", "channels/quiet.py:3"]),
    ],
)
def test_a_capability_is_a_condition_also_through_a_wrapper(make_repo, prompt, expected):
    assert places(ask(make_repo(CHANNELS), prompt)) == expected


def test_the_users_of_a_wrapper_stand_before_the_wrapper(make_repo):
    answer = ask(make_repo(CHANNELS), "List every place that makes an outbound request")
    assert places(answer) == ["channels/chat.py:8", "channels/pager.py:8"]
    assert places(answer, "The wrappers") == ["net.py:4"]


def test_processes_are_known_by_their_library_and_not_by_their_name(make_repo):
    repo = make_repo(
        {
            "src/git.js": 'const { exec } = require("node:child_process");\nexec("git pull");\n/x/.exec("y");\n',
            "src/ping.go": 'package src\n\nimport "os/exec"\n\nfunc Ping() { exec.Command("ping") }\n',
            "src/zip.php": "<?php\nshell_exec('zip');\n",
            "src/plugin.py": "exec(source)\n",
            "scripts/release.py": "import subprocess\nsubprocess.run(['make'])\n",
        }
    )
    answer = ask(repo, "Where do we shell out?")
    assert places(answer) == ["src/git.js:2", "src/ping.go:5", "src/zip.php:2"]
    assert places(answer, "In scripts and tools") == ["scripts/release.py:2"]


def test_a_table_of_schedules_leads_to_each_task(make_repo):
    repo = make_repo(
        {
            "settings.py": """
                from celery.schedules import crontab
                BEAT = [
                    {"task": "shop.tasks.expire", "schedule": crontab(hour=1)},
                    {"task": "shop.tasks.remind", "schedule": crontab(hour=2)},
                ]
            """,
            "shop/tasks.py": "def expire():\n    pass\n\ndef remind():\n    pass\n\ndef other():\n    pass\n",
        }
    )
    answer = ask(repo, "Which tasks run on a schedule?")
    assert places(answer) == ["settings.py:3", "settings.py:4", "shop/tasks.py:1", "shop/tasks.py:4"]


def test_the_calls_of_the_function_that_the_words_describe(make_repo):
    repo = make_repo(
        {
            "hub.py": "class EventHub:\n    def broadcast(self, event):\n        pass\n\nhub = EventHub()\n",
            "notes.py": "from hub import hub\n\ndef save(note):\n    hub.broadcast('saved')\n",
            "tags.py": "from hub import hub\n\ndef rename(tag):\n    hub.broadcast('renamed')\n",
            "radio.py": "class Radio:\n    def broadcast(self):\n        pass\n\nRadio().broadcast()\n",
            "loose.py": "def relay(target):\n    target.broadcast(1)\n",
        }
    )
    answer = ask(repo, "List every place that publishes an event")
    assert "2 calls of `EventHub.broadcast`" in answer.summary
    assert places(answer) == ["notes.py:4", "tags.py:4"]
    assert [place.place for gap in answer.unfollowed for place in gap.evidence] == ["loose.py:2"]


def test_each_entry_of_a_registry_leads_to_its_code(make_repo):
    modules = {f"io/{name}.py": "def convert():\n    pass\n" for name in ("csv", "xml", "ini", "draft")}
    registry = "from . import csv, ini, xml\nFORMATS = {\n    'csv': csv,\n    'xml': xml,\n    'ini': ini,\n}\n"
    answer = ask(make_repo(modules | {"io/__init__.py": registry}), "What formats are there?")
    assert [claim.evidence[0].path for claim in answer.claims[:3]] == ["io/csv.py", "io/xml.py", "io/ini.py"]


def test_open_routes_include_a_waived_check_and_name_what_was_not_followed(make_repo):
    answer = ask(make_repo(ROUTES), "Which routes under /api need no login?")
    assert places(answer) == ["app.js:4", "app.js:5"]
    assert [place.place for gap in answer.unfollowed for place in gap.evidence] == ["app.js:7"]
    assert answer.certainty == "likely"


@pytest.mark.parametrize(
    ("prompt", "lines", "certainty"),
    [
        ("List all endpoints", [2, 3, 4, 5, 6, 7], "sure"),
        ("List all POST routes", [5, 6], "sure"),
        ("Which endpoints are admin only?", [3], "likely"),
        ("Which endpoints require authentication?", [2, 3], "likely"),
        ("every endpoint where someone can sign in", [6], "likely"),
    ],
)
def test_routes_are_chosen_by_method_guard_or_word(make_repo, prompt, lines, certainty):
    answer = ask(make_repo(ROUTES), prompt)
    assert (places(answer), answer.certainty) == ([f"app.js:{line}" for line in lines], certainty)


def test_a_procedure_is_guarded_by_the_builder_that_its_own_is_made_from(make_repo):
    repo = make_repo(
        {
            "trpc.ts": """
                export const publicProcedure = t.procedure;
                export const memberProcedure = t.procedure.use(() => { throw new TRPCError({ code: "UNAUTHORIZED" }); });
                export const teamProcedure = memberProcedure.use(loadTeam);
            """,
            "teams.ts": """
                import { publicProcedure, teamProcedure } from "./trpc";
                export const teams = router({
                  rename: teamProcedure.input(shape).mutation(() => 1),
                  count: publicProcedure.query(() => 2),
                });
            """,
        }
    )
    answer = ask(repo, "Which procedures can be called without logging in?")
    assert answer.summary.startswith("1 of the 2 procedures needs no login")
    assert (places(answer), answer.certainty) == (["teams.ts:4"], "sure")


def test_a_language_that_is_not_parsed_still_has_folders(make_repo):
    repo = make_repo({f"app/agents/{name}_agent.rb": "class Agent\n  def check\n  end\nend\n" for name in "abc"})
    assert ask(repo, "What agents are there?").summary.startswith("3 files in `app/agents/`")


def test_a_word_that_the_repository_lacks_is_not_passed_over(make_repo):
    assert ask(make_repo(ROUTES), "Which endpoints involve zebras?") is None


def test_markers_in_comments_are_listed(make_repo):
    answer = ask(make_repo({"a.py": "# TODO: tidy\nx = 1\n# FIXME soon\n"}), "Find all TODO and FIXME comments")
    assert places(answer) == ["a.py:1", "a.py:3"]


@pytest.mark.parametrize(
    "prompt", ["Which endpoints need no login?", "list all", "Which zebras juggle?", "which " * 9000]
)
def test_nothing_is_invented(make_repo, prompt):
    assert ask(make_repo({"sums.py": "def total(a, b):\n    return a + b\n"}), prompt) is None


def test_a_schedule_leads_to_the_function_that_its_callback_runs(make_repo):
    repo = make_repo(
        {
            "jobs.js": """
                import { log, purge, remind } from "./work";
                setInterval(() => { log("purge"); purge(); }, 1000);
                setInterval(() => { log("remind"); remind(); }, 2000);
            """,
            "work.js": "export function log() {}\nexport function purge() {}\nexport function remind() {}\n",
        }
    )
    assert places(ask(repo, "What runs on a timer?")) == ["jobs.js:2", "jobs.js:3", "work.js:2", "work.js:3"]


def test_a_class_that_is_only_registered_beside_the_subclasses_is_named(make_repo):
    registry = """
        from channels.chat import Chat
        from channels.console import Console
        from channels.pager import Pager
        from odd import Odd
        ALL = [Chat, Console, Pager, Odd]
    """
    answer = ask(make_repo(CHANNELS | {"all.py": registry, "odd.py": "class Odd:\n    pass\n"}), "What channels exist?")
    assert (places(answer, "Named together in"), places(answer, "Also named there")) == (["all.py:5"], ["odd.py:1"])


def test_reading_a_header_is_no_request_and_a_plain_word_is_no_name(make_repo):
    source = """
        package web

        import "net/http"

        var out = 1

        func Relay(r *http.Request) {
            r.Header.Get("To")
            http.Get("https://relay.example")
            print(out)
        }
    """
    answer = ask(make_repo({"web/relay.go": source}), "List all places where it calls out to another service")
    assert places(answer) == ["web/relay.go:9"]


def test_routes_that_the_table_leaves_out_are_named(make_repo):
    repo = make_repo(ROUTES | {"src/cli/preview.js": 'app.get("/preview", (req, res) => res.end());\n'})
    gaps = ask(repo, "List all endpoints").unfollowed
    assert [place.place for gap in gaps for place in gap.evidence] == ["src/cli/preview.js:1"]


def test_a_condition_may_be_a_function_that_only_some_define(make_repo):
    own, default = "def health_check():\n    return probe()\n", "health_check = basic_health_check\n"
    files = {"node": own, "ruby": own, "perl": default, "lua": default, "dart": default}
    repo = make_repo({f"languages/{name}.py": f"{text}language = {name!r}\n" for name, text in files.items()})
    answer = ask(repo, "Which languages have a health check of their own?")
    assert "define their own `health_check`" in answer.summary
    assert (places(answer), places(answer, "The others")) == (["languages/node.py:1", "languages/ruby.py:1"], [])


def test_a_condition_that_tells_nothing_apart_makes_the_whole_list_a_guess(make_repo):
    answer = ask(make_repo(CHANNELS | {"retry.py": "def retry():\n    pass\n"}), "Which channels retry?")
    assert answer.summary.startswith("Perhaps this list: 4 subtypes")
    assert (answer.certainty, answer.is_exhaustive) == ("guess", False)


def test_a_name_with_a_star_is_found_also_in_the_sentence_before(make_repo):
    source = "import os\nhome = os.getenv('SHOP_HOME')\nchild['SHOP_CHILD'] = 1\nuser = os.getenv('USER')\n"
    answer = ask(make_repo({"env.py": source}), "I'm documenting the SHOP_* environment variables. Where are they?")
    assert (places(answer), places(answer, "Other lines with such a name")) == (["env.py:2"], ["env.py:3"])


def test_a_function_that_only_its_wrappers_call_is_listed_by_their_callers(make_repo):
    alerts = """
        def fire_alert(text):
            print(text)

        def on_full():
            fire_alert("full")

        def on_down():
            fire_alert("down")
    """
    users = {
        f"{name}.py": f"from alerts import on_{name}\n\ndef watch():\n    on_{name}()\n" for name in ("full", "down")
    }
    answer = ask(make_repo({"alerts.py": alerts} | users), "List every place that fires an alert")
    assert places(answer) == ["down.py:4", "full.py:4"]
    assert places(answer, "The wrappers") == ["alerts.py:5", "alerts.py:8"]


def test_two_lists_that_fit_alike_are_both_given(make_repo):
    files = {}
    for folder, function in (("web", "purge_cache"), ("jobs", "flush_cache")):
        files[f"{folder}/store.py"] = f"def {function}():\n    pass\n"
        files |= {f"{folder}/{name}.py": f"from .store import {function}\n\n{function}()\n" for name in "abc"}
    answer = ask(make_repo(files), "List every place that invalidates the cache")
    assert answer.certainty == "guess"
    assert "purge_cache" in answer.summary and "flush_cache" in answer.summary
    assert len({*places(answer), *places(answer, "Or else")}) == 6


def test_without_a_list_the_closest_functions_are_a_guess(make_repo):
    repo = make_repo({"bills.py": "def round_amount(amount):\n    return amount\n", "other.py": "x = 1\n"})
    answer = ask(repo, "List every place that rounds an amount")
    assert answer.summary.startswith("No list in the code fits the question.")
    assert (answer.certainty, places(answer, "Closest in words")) == ("guess", ["bills.py:1"])


def test_a_route_that_opts_out_does_not_have_the_thing(make_repo):
    controller = """
        @Controller("notes")
        export class NotesController {
          @Throttle(5)
          @Post("a")
          add() {}

          @Throttle(9)
          @Post("b")
          edit() {}

          @SkipThrottle()
          @Get("c")
          show() {}
        }
    """
    answer = ask(make_repo({"notes.controller.ts": controller}), "Which endpoints are throttled?")
    assert places(answer) == ["notes.controller.ts:3", "notes.controller.ts:7"]


def test_the_things_of_a_capability_can_have_a_condition(make_repo):
    bodies = {"purge": "wipe_tenant()", "reset": "wipe_tenant()", "report": "print(1)", "greet": "print(2)"}
    command = "class Command(BaseCommand):\n    def handle(self):\n        {}\n"
    repo = make_repo({f"admin/{name}.py": command.format(body) for name, body in bodies.items()})
    answer = ask(repo, "Which management commands wipe a tenant?")
    assert places(answer) == ["admin/purge.py:3", "admin/reset.py:3"]


def test_a_schedule_that_is_given_to_a_periodic_task_is_no_second_place(make_repo):
    call = "    sender.add_periodic_task(\n        crontab(hour={}),\n        sweep.s(),\n    )\n"
    code = "from celery.schedules import crontab\n\ndef setup(sender):\n" + call.format(1) + call.format(2)
    assert places(ask(make_repo({"jobs.py": code}), "list everything that runs on a schedule")) == [
        "jobs.py:4",
        "jobs.py:8",
    ]


def test_mail_is_the_servers_in_whichever_folder(make_repo):
    sends = 'import nodemailer from "nodemailer";\nexport function {}() {{\n  transporter.sendMail({{}});\n}}\n'
    files = {"apps/web/lib/invite.ts": sends.format("invite"), "apps/worker/trial.ts": sends.format("remind")}
    answer = ask(make_repo(files), "All the places where we send an email")
    assert places(answer) == ["apps/web/lib/invite.ts:3", "apps/worker/trial.ts:3"]


def test_a_decorator_that_is_used_outside_the_known_routes_is_listed_too(make_repo):
    route = '@app.get("/{0}")\n{1}def {0}():\n    pass\n\n'
    limited = "".join(route.format(name, "@ratelimit(10)\n") for name in ("login", "reset", "join"))
    free = "".join(route.format(name, "") for name in ("home", "about"))
    other = "class Export(Resource):\n    @ratelimit(10)\n    def post(self):\n        pass\n"
    repo = make_repo({"views.py": f"from flask import Flask\napp = Flask(__name__)\n{limited}{free}", "api.py": other})
    repo.write({f"shop/part_{number}.py": "x = 1\n" for number in range(40)})
    answer = ask(repo, "List every endpoint that has a rate limit")
    assert places(answer, "Other uses of `ratelimit`") == ["api.py:2"]
    assert "used in 1 more place" in answer.summary
