"""Plans that follow a sibling, whether the request names it or not."""

SETTINGS = {
    "app/config.py": """
        SITE_NAME = env("APP_SITE_NAME")
        MAIL_HOST = env("APP_MAIL_HOST")
        UPLOAD_FOLDER = env("APP_UPLOAD_FOLDER")
        LOG_LEVEL = env("APP_LOG_LEVEL")
    """,
    ".env.example": "APP_SITE_NAME=\nAPP_MAIL_HOST=\nAPP_UPLOAD_FOLDER=\nAPP_LOG_LEVEL=\n",
    "app/cleanup.py": "def sweep():\n    return wipe(config.UPLOAD_FOLDER)\n",
    "app/server.py": "def start():\n    return serve(body=20 * 1024 * 1024)  # 20 MB\n",
}
OPERATORS = {
    "src/constants.js": "export const OPERATORS = {\n  equals: 'eq',\n  startsWith: 'stw',\n  endsWith: 'enw',\n};\n",
    "src/sql.js": """
        export function clause(operator) {
          switch (operator) {
            case OPERATORS.startsWith: return 'like';
            case OPERATORS.endsWith: return 'like';
            case OPERATORS.equals: return '=';
          }
        }
    """,
    "src/valid.js": "export const allowed = ['eq', 'stw', 'enw'];\n",
}
CHANNELS = {
    "app/channels/slack/views.py": "def slack_form(request):\n    return query(request)\n",
    "app/channels/teams/views.py": "def add(request):\n    return request\n",
    "app/models.py": """
        class Channel:
            def icon(self):
                return self.kind in ("slack", "teams", "email")

            def is_editable(self):
                return self.kind in ("slack", "email")
    """,
}


def plan(repo, prompt):
    return repo.analyse("plan", prompt, "change")


def edits(report):
    return [step.paths[0] for step in report.plan if " beside " in step.action or "Handle it like" in step.action]


def test_a_setting_goes_where_settings_are_listed_and_not_where_its_sibling_is_read(make_repo):
    report = plan(make_repo(SETTINGS), "Uploads stop at 20 MB. Could we have an env var for that limit?")
    assert edits(report) == ["app/config.py", ".env.example"]
    assert "UPLOAD_FOLDER" in report.answer.summary
    assert "Look at `20 MB` in `start`." in [step.action for step in report.plan]


def test_a_member_that_is_named_in_plain_words_is_followed_under_its_value_too(make_repo):
    report = plan(make_repo(OPERATORS), 'People keep asking for a "regex" operator. It should sit next to ends with.')
    assert sorted(edits(report)) == sorted(OPERATORS)
    assert report.answer.summary.startswith("Add it beside `endsWith` in `OPERATORS` in `src/constants.js`")
    assert (report.answer.certainty, "endsWith" in report.answer.excerpts[0].text) == ("sure", True)
    (in_function,) = (step for step in report.plan if step.paths == ["src/sql.js"])
    assert ("in `clause`" in in_function.action, in_function.copies[0].line) == (True, 1)


def test_an_option_is_followed_from_its_declaration_and_not_by_its_words(make_repo):
    files = {
        "cli.py": "parser.add_argument('--max-hops')\nparser.add_argument('--dry-run')\n",
        "client.py": "def send(args):\n    return go(args.max_hops)\n",
        "cookies.py": "# The max hops of a rabbit.\n",
    }
    assert edits(plan(make_repo(files), "Add a --retry option, similar to --max-hops")) == ["cli.py", "client.py"]


def test_an_option_with_no_model_goes_to_the_command_that_the_request_names(make_repo):
    files = {
        f"tool/cli/{name}.py": f"@click.option('--{flag}')\ndef {name}(): ...\n"
        for name, flag in (("build", "clean"), ("publish", "user"))
    }
    assert edits(plan(make_repo(files), "Add a --sign flag to tool publish")) == ["tool/cli/publish.py"]


def test_what_exists_gets_only_what_its_sibling_has_and_it_lacks(make_repo):
    report = plan(make_repo(CHANNELS), "People have to delete their Teams channel. Make it editable the way Slack is.")
    first, counterparts = report.plan[:2]
    assert (first.action.endswith("in `Channel.is_editable`."), first.evidence[0].line) == (True, 6)
    assert counterparts.paths == ["app/channels/teams/views.py"]
    assert counterparts.copies[0].path == "app/channels/slack/views.py"


def test_the_commit_that_brought_the_sibling_is_offered(make_repo):
    repo = make_repo({"README.md": "Filters"}).commit("Add the ends with operator", OPERATORS)
    commands = [step.command for step in plan(repo, "Add a regex operator like endsWith").plan]
    assert f"git show {repo.git('rev-parse', 'HEAD')[:8]}" in commands


def test_a_column_that_exists_is_no_new_field(make_repo):
    repo = make_repo({"app/models.py": "class User:\n    avatar_url = Text(200)\n    last_login = Date()\n"})
    report = plan(repo, "Make the avatar URL column of a user unbounded.")
    assert (edits(report), report.answer.certainty) == ([], "guess")


def test_words_alone_give_reading_and_no_edit(shop):
    report = plan(shop, "Have the search for products ignore case")
    assert report.answer.certainty == "guess"
    assert not [step.action for step in report.plan if step.action.startswith(("Change", "Add"))]


def test_two_words_of_a_model_name_the_members_that_differ_in_them(make_repo):
    files = {
        "notes/schema.py": 'FILTERS = {\n    "has_link": bool,\n    "has_code": bool,\n    "has_task": bool,\n}\n',
        "notes/chips.js": "export const chips = {\n  hasLink: 1,\n  hasCode: 2,\n  hasTask: 3,\n};\n",
        "notes/query.py": "class Query:\n    filters = []\n    link = None\n    order = None\n",
    }
    report = plan(make_repo(files), "Let me filter notes by place, the same way we filter for ones with links or code")
    assert sorted(edits(report)) == ["notes/chips.js", "notes/schema.py"]


def test_a_word_is_not_followed_into_the_longer_name_of_its_peer(make_repo):
    files = {
        "editor/languages.py": 'LANGUAGES = [\n    "Java",\n    "JavaScript",\n    "Kotlin",\n]\n',
        "editor/modes.py": 'MODES = {\n    "java": 1,\n    "kotlin": 2,\n}\n',
        "editor/examples.py": 'EXAMPLES = [\n    "JavaScript",\n    "Kotlin",\n]\n',
    }
    assert sorted(edits(plan(make_repo(files), "Add Scala like Java"))) == ["editor/languages.py", "editor/modes.py"]


def test_a_new_name_gets_a_file_where_a_sibling_that_nobody_named_has_one(make_repo):
    names = ("matomo", "plausible", "umami")
    files = {f"analytics/{name}_script.py": f"def {name}_script(): ...\n" for name in names}
    files["analytics/choices.py"] = "ANALYTICS = [\n" + "".join(f'    "{name}",\n' for name in names) + "]\n"
    files["pages/status.py"] = "VALID_ANALYTICS = [\n" + "".join(f'    "{name}",\n' for name in names) + "]\n"
    files |= {f"app/part{number}.py": "" for number in range(80)}
    report = plan(make_repo(files), "Add Rybbit as an analytics option for status pages")
    assert [path for step in report.plan for path in step.new_paths] == ["analytics/rybbit_script.py"]


def test_a_field_is_no_edit_where_a_function_only_acts_on_its_sibling(make_repo):
    fields = ("basic_user", "basic_password", "bearer_token", "ping_count")
    files = {
        "app/models.py": "class Monitor(Model):\n" + "".join(f"    {name} = Column(Text)\n" for name in fields),
        "app/forms.py": "def save(monitor, form):\n" + "".join(f"    monitor.{n} = form.{n}\n" for n in fields),
        "app/http.py": """
            def header(monitor):
                if monitor.basic_user:
                    return basic(monitor.basic_user, monitor.basic_password)

                log("no user")
                return bearer(monitor.bearer_token)
        """,
    }
    report = plan(make_repo(files), "Give the monitor an optional token field")
    firm = [step.paths[0] for step in report.plan if "beside `bearer_token` in" in step.action]
    assert firm == ["app/models.py", "app/forms.py"]


def test_settings_may_be_a_table_in_any_file(make_repo):
    rows = "".join(f'    Setting("{name}", 1),\n' for name in ("page_size", "max_insert_rows", "sql_time_limit"))
    files = {"site/app.py": f"SETTINGS = (\n{rows})\n", "site/cli.py": "parser.add_argument('--max-body')\n"}
    report = plan(make_repo(files), "I'd like a setting that caps the body of an insert")
    assert report.plan[0].action == "Add it beside `max_insert_rows` in `SETTINGS`."


def test_a_variable_that_a_file_only_passes_on_is_no_sibling(make_repo):
    files = dict.fromkeys(("app/celery_config.py", "manage.py", "app/wsgi.py"), 'setdefault("APP_SETTINGS_MODULE")\n')
    assert edits(plan(make_repo(SETTINGS | files), "Add an env var that hides the store's links"))[0] == "app/config.py"


def test_an_option_of_a_feature_is_not_taken_for_any_setting_of_the_program(make_repo):
    files = SETTINGS | {"app/widgets/pulls.py": "def fetch_pull_requests(widget):\n    return github(draft=True)\n"}
    report = plan(make_repo(files), "add an option to leave draft PRs out of the github widget")
    assert (edits(report), report.plan[0].paths) == ([], ["app/widgets/pulls.py"])


def test_a_likeness_to_something_elsewhere_names_no_model(make_repo):
    files = SETTINGS | {"app/bookmarks.py": "def render_bookmarks(icons):\n    return grid(icons)\n"}
    assert edits(plan(make_repo(files), "Make bookmarks look like an upload folder, with icons in a grid")) == []


def test_a_member_whose_name_has_no_word_is_passed_over(make_repo):
    files = SETTINGS | {"app/config.py": SETTINGS["app/config.py"] + '    _ = env("APP_UNUSED")\n'}
    assert "UPLOAD_FOLDER" in plan(make_repo(files), "An env var for the limit, like the upload folder").answer.summary


def test_a_sibling_may_be_named_in_a_sentences_words(make_repo):
    files = {
        "app/config.py": 'SHOW_EMAIL_IN_FOOTER = env("SHOW_EMAIL_IN_FOOTER")\nTHEME = env("THEME")\n',
        "app/page.py": "def footer():\n    return config.SHOW_EMAIL_IN_FOOTER\n",
    }
    report = plan(make_repo(files), "Add a setting for the menu, next to the one for showing the email in the footer")
    assert edits(report) == ["app/config.py", "app/page.py"]


def test_a_message_for_the_log_is_no_place_to_add_a_provider(make_repo):
    files = {
        "app/importers/aegis.py": "class Aegis:\n    pass\n",
        "app/importers/raivo.py": 'class Raivo:\n    def run(self):\n        logger.error("Aegis data cannot be read")\n',
        "app/factory.py": 'IMPORTERS = {\n    "aegis": Aegis,\n    "raivo": Raivo,\n}\n',
    }
    assert edits(plan(make_repo(files), "Add Bitwarden like Aegis")) == ["app/factory.py"]


def test_an_ordinary_word_of_a_comparison_is_no_sibling(make_repo):
    fields = "class {}:\n    user = None\n    team = None\n    value = None\n"
    files = {f"app/{name}.py": fields.format(name.title()) for name in ("entries", "awards", "solves")}
    files["app/cache.py"] = "def cache_user(user):\n    return memoize(user)\n"
    report = plan(make_repo(files), "Cache the team lookup the way we do the user one")
    assert (edits(report), report.answer.certainty) == ([], "guess")


def test_a_word_in_the_middle_of_a_long_comparison_is_no_sibling(make_repo):
    files = {"app/metrics.py": 'KINDS = [\n    "duration",\n    "rate",\n    "errors",\n]\n'}
    files |= {"app/proxy.py": 'SHOWN = ["duration", "rate", "errors"]\n'}
    files |= {f"app/part{number}.py": "x = 1\n" for number in range(60)}
    prompt = "Rejections count just like crashes in the spawn duration metrics today. Add an exception for them."
    assert edits(plan(make_repo(files), prompt)) == []
    with_files = files | {"app/spawn.py": "class Spawn:\n    pass\n", "app/hub.py": "from app import spawn\n"}
    assert edits(plan(make_repo(with_files, name="other"), f"{prompt} It aborts the Hub.")) == []
