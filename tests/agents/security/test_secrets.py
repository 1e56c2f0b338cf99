"""Every value here is made up when the tests run, so that no file holds anything shaped like a token."""

import json
import random
import sqlite3
import string
import zlib
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.agents.core.identity import identified
from hybridflow.agents.core.results import CONFIDENT
from hybridflow.agents.security import secrets
from hybridflow.codebase.files import contents
from hybridflow.codebase.files.secrets import MASK, masked
from hybridflow.codebase.syntax.analysis import parse
from hybridflow.config.home import Home

CAPITALS, HEX = string.ascii_uppercase + "234567", "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


def key_block(kind="RSA PRIVATE", between="\n"):
    body = [noise(64, seed=line) for line in range(4)] + [noise(10) + "=="]
    return between.join([f"-----BEGIN {kind} KEY-----", *body, f"-----END {kind} KEY-----"])


def findings(repo):
    codebase = repo.codebase()
    found = list(secrets.scan(codebase, filter(secrets.may_hold_secrets, (*codebase.files, *codebase.withheld))))
    assert all(codebase.confirms(each.evidence) for each in found)
    return identified(found, codebase).reported


RANDOM, CHOSEN, GITHUB = noise(28), "Heron" + "4417!", "ghp" + "_" + noise(36)
TOKENS = {
    "AWS": "AK" + "IA" + noise(16, CAPITALS),
    "GitHub": GITHUB,
    "GitLab": "glpat" + "-" + noise(20),
    "Slack": "xoxb" + "-" + noise(12, string.digits) + "-" + noise(24),
    "Stripe": "sk_" + "live_" + noise(24),
    "Anthropic": "sk-" + "ant-api03-" + noise(90),
    "OpenAI": "sk-" + "proj-" + noise(60),
    "Google API": "AI" + "za" + noise(35),
    "Google OAuth": "GOCSPX" + "-" + noise(28),
    "SendGrid": "SG" + "." + noise(22) + "." + noise(43),
    "npm": "npm" + "_" + noise(36),
    "PyPI": "pypi" + "-AgE" + noise(70),
    "Hugging Face": "hf" + "_" + noise(34, string.ascii_letters),
    "DigitalOcean": "dop" + "_v1_" + noise(64, HEX),
    "Shopify": "shpat" + "_" + noise(32, HEX),
    "Docker Hub": "dckr" + "_pat_" + noise(27),
    "Vault": "hvs" + "." + noise(90),
    "Telegram": noise(9, string.digits) + ":A" + "A" + noise(33),
    "JSON Web Token": "ey" + "J" + noise(17) + ".ey" + "J" + noise(20) + "." + noise(43),
}

# A file, its text with § for the value, a secret, and the nearest value that is none.
PLACES = [
    ("a.py", 'API_KEY = "§"', RANDOM, "your-api-key-here"),
    ("a.py", 'SECRET_KEY = (\n    "§"\n)', "django-insecure-" + noise(50, "abcdefghij0123456789!@#$%^&*(-_=+)"), ""),
    ("a.py", 'SECRET_KEY = "§"', "hard to guess phrase", "changeme"),
    ("a.py", 'db_password: str = "§"', CHOSEN, "db_password"),
    ("a.py", 'client = Client(user="ann", password="§")', CHOSEN, "password2"),
    ("a.py", 'connect(host="db.internal", password="§")', "correcthorsebattery", "{password}"),
    ("a.py", 'app.config["SECRET_KEY"] = b"§"', noise(32, HEX), "%(secret)s"),
    ("a.py", 'KEY = os.getenv("SECRET_KEY", "§")', "dev-signing-value", "---"),
    ("a.py", 'JWT_SECRET = os.environ.get("SIGNER") or "§"', "secret", "<secret>"),
    ("a.py", 'token = config("API_TOKEN", default="§")', RANDOM, "/run/secrets/token"),
    ("a.py", 'if password == "§": pass', CHOSEN, "required"),
    ("a.py", 'jwt.encode({"a": f(1, 2), "b": ","}, "§", algorithm="HS256")', "secret", "your-secret"),
    ("a.py", 'URL = "postgresql://app:§@db.internal:5432/app"', CHOSEN, "password"),
    ("a.py", 'URL = f"redis://:§@cache/0"', RANDOM, "{settings.redis}"),
    ("a.py", 'get("https://maps.invalid/v1?api_key=§&q=1")', RANDOM, "API_KEY"),
    ("a.py", 'post("https://hooks.slack.com/services/T0A1B2C3D/B0A1B2C3D/§")', noise(24), "X" * 24),
    ("a.js", 'const s = process.env.JWT_SECRET || "§";', "supersecret", "${fallback}"),
    ("a.js", "app.use(session({ secret: '§', resave: false }));", "keyboard cat", "Your secret"),
    ("a.js", "jwt.sign({ id: user.id, roles: [1, 2] }, '§', { expiresIn: '1h' });", "shhhhh", ""),
    ("a.js", "fetch(url, { headers: { Authorization: `Bearer §` } });", RANDOM, "${token}"),
    ("a.ts", "const keys = { accessToken: '§' };", RANDOM, "oauth2_access_token"),
    ("a.ts", "const text = { password: '§' };", CHOSEN, "Choose a password"),
    ("a.ts", "const password = '§';", "VerySecretHeron", "ForgotPassword"),
    ("a.ts", "const mqttPassword = '§';", "!@#$" + "Heron", "#login-field"),
    ("a.go", 'package a\nvar jwtKey = []byte("§")', "my_signing_words", "jwt_key"),
    ("a.go", 'package a\nfunc f() { clientSecret := "§" }', RANDOM, "client_secret"),
    ("a.php", "<?php\nreturn ['key' => env('APP_KEY', '§')];", "base64:" + noise(43) + "=", "APP_KEY"),
    ("a.php", "<?php\ndefine('DB_PASSWORD', '§');", CHOSEN, "required|min:8"),
    ("a.php", "<?php\n$user = ['password' => '§'];", CHOSEN, "$2y$10$" + noise(53)),
    ("A.java", 'class A { void f() { source.setPassword("§"); } }', CHOSEN, "${db.password}"),
    ("a.rs", 'const API_TOKEN: &str = "§";', RANDOM, "X-Api-Token"),
    ("a.dart", "const apiKey = '§';", RANDOM, "pk_" + "live_" + noise(24)),
    ("a.rb", "client.api_key = '§'", RANDOM, "#{key}"),
    (".env", "DEBUG=1\nSTRIPE_SECRET=§ # live", RANDOM, "false"),
    (".env.production", 'export DB_PASSWORD="§"', CHOSEN, "$OTHER"),
    (".npmrc", "//registry.invalid/:_authToken=§", RANDOM, "${NPM_TOKEN}"),
    ("a.yml", "db:\n  password: §", CHOSEN, "${{ secrets.DB }}"),
    ("a.yml", "env:\n  - name: DB_PASSWORD\n    value: §", CHOSEN, "$(DB_PASSWORD)"),
    ("compose.yml", "environment:\n  - API_TOKEN=${API_TOKEN:-§}", RANDOM, ""),
    ("a.json", '{"client_secret": "§"}', RANDOM, "sha512-" + noise(86)),
    ("a.json", '{"Db": "Server=db;User Id=sa;Password=§;"}', CHOSEN, "{0}"),
    ("a.toml", '[mail]\npassword = "§"', CHOSEN, "********"),
    ("a.ini", "[mail]\nsmtp_pass = §", CHOSEN, "%(mail)s"),
    ("application.properties", "spring.datasource.password=§", CHOSEN, "ENC(" + noise(24) + ")"),
    ("a.xml", "<server><password>§</password></server>", CHOSEN, "${env.PASSWORD}"),
    ("Dockerfile", "FROM a\nENV API_TOKEN §", RANDOM, "$API_TOKEN"),
    ("deploy.sh", "PGPASSWORD=§ psql -h db", CHOSEN, "$1"),
]  # fmt: skip


@pytest.mark.parametrize(("path", "text", "secret", "harmless"), PLACES, ids=[each[1] for each in PLACES])
def test_a_secret_is_masked_and_its_near_miss_is_not(path, text, secret, harmless):
    result = masked(text.replace("§", secret), path)
    assert result.text == text.replace("§", MASK * len(secret))
    [found] = result.secrets
    assert found.line == text.partition("§")[0].count("\n") + 1
    assert found.confidence >= CONFIDENT
    assert parse(path, result.text + "\n").whole
    assert masked(text.replace("§", harmless), path) == (text.replace("§", harmless), ())


def test_words_to_fill_in_are_doubtful_in_configuration_and_not_in_code():
    [unfilled], [in_force] = (masked('SECRET_KEY="my-own-key"', path).secrets for path in (".env", "a.py"))
    assert unfilled.confidence < CONFIDENT <= in_force.confidence


@pytest.mark.parametrize("provider", TOKENS)
def test_a_token_shows_by_its_shape(provider):
    token = TOKENS[provider]
    result = masked(f'use("{token}")', "a.py")
    assert result.text == f'use("{MASK * len(token)}")'
    assert provider in result.secrets[0].name
    for near in (token[:-8] + "X" * 8, token[:12], "a" + token):
        assert not masked(f'use("{near}")', "a.py").secrets


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", f'CHECKSUM = "{noise(64, HEX)}"\ncache_key = "{RANDOM}"\npublic_key = "{RANDOM}"'),
        ("a.py", 'password = password1\ntoken = make_token2(user)\nRESET_PASSWORD = "reset-password"'),
        ("a.py", 'fields = ["password", "address12"]\nbypass = "route66"\npassword_field = "field12"'),
        ("a.py", 'jwt.encode(payload, settings.KEY, "HS256")\njwt.decode(token); f(a, "b")'),
        ("a.py", 'pem = "-----BEGIN PRIVATE' + ' KEY-----" + body + "-----END PRIVATE KEY-----"'),
        (
            "a.js",
            "const type = hidden ? 'password' : 'text12';\nconst c = 'sk-admin-panel-heading-with-a-very-wide-border';",
        ),
        ("a.js", "const url = 'http://localhost:3000/@scope/name', labels = { secretKey: 'Secret key' };"),
        ("a.py", 'LEAKED_SECRET = Rule("leak", "security")\n# Call it `db_password` or `credential`.'),
        ("a.rb", "login(password: params12)\npassword = secret12"),
        ("a.pem", key_block("PUBLIC")),
        (".env", f"NEXT_PUBLIC_API_KEY={RANDOM}\nPASSWORD=\nPORT12=8080"),
        ("a.yml", "password:\n  minimum12: 8\nid-token: write\nsecret: tls-cert"),
        ("lang/de/auth.php", "<?php return ['db_password' => 'Datenbankkennwort'];"),
    ],
)
def test_ordinary_text_is_left_alone(path, text):
    assert masked(text, path) == (text, ())


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("server.key", key_block()),
        ("id_ed25519", key_block("OPENSSH PRIVATE")),
        ("a.py", f'KEY = """{key_block()}"""'),
        ("account.json", '{"private_key": "' + key_block("PRIVATE", "\\n") + '"}'),
        ("A.java", 'class A { String k = "' + key_block("EC PRIVATE", '\\n" +\n    "') + '"; }'),
    ],
)
def test_a_private_key_is_one_finding_at_its_header(make_repo, path, text):
    [found] = findings(make_repo({path: text}))
    assert (found.line, found.cwe, found.severity) == (1, 798, "high")
    assert "BEGIN" in found.quote
    hidden = masked(text, path).text
    assert hidden.count(MASK) == 4 * 64 + 12
    assert parse(path, hidden + "\n").whole


def test_quotes_stand_in_the_real_file(make_repo):
    codebase = make_repo({"a.txt": f"{key_block()}\n{GITHUB}\nuse {GITHUB} here\n"}).codebase()
    header = codebase.evidence("a.txt", 1)
    assert codebase.evidence("a.txt", 4) == header
    assert [codebase.evidence("a.txt", line).quote for line in (8, 9)] == ["ghp", "use"]
    assert not codebase.confirms(header.model_copy(update={"line": 2, "quote": MASK}))


def notebook(*lines):
    return json.dumps({"cells": [{"cell_type": "code", "source": [f"{line}\n" for line in lines]}]}, indent=1)


@pytest.mark.parametrize("value", [RANDOM, "Tr0ub4dor&33"])
@pytest.mark.parametrize(
    ("path", "write"),
    [
        ("a.ipynb", lambda value: notebook("import db", f'password = "{value}"', f'check("{value}")')),
        ("a.ipynb", lambda value: notebook(f"%env DB_PASSWORD={value}", "x = 1")),
        ("a.ipynb", lambda value: notebook(f"body = {json.dumps(json.dumps({'password': value}))}")),
        ("a.ipynb", lambda value: notebook(f'password = "{value}"').replace("&", "\\u0026")),
        ("calls.har", lambda value: json.dumps({"body": json.dumps({"user": "a", "password": value})})),
        ("a.json", lambda value: json.dumps({"url": f"postgres://a:{value}@db/a"}).replace("/", "\\/")),
        ("a.json", lambda value: json.dumps({"file": f"A=1\nDB_PASSWORD={value}\nB=2"})),
        ("a.js", lambda value: json.dumps(json.dumps({"password": value}))),
    ],
)
def test_a_secret_in_an_escaped_string_is_masked(path, write, value):
    result = masked(write(value), path)
    assert len(result.secrets) == 1
    assert value[:4] not in result.text and value[-3:] not in result.text
    assert len(result.text) == len(write(value)) and json.loads(result.text)
    assert masked(write("${PASSWORD}"), path).secrets == ()


def test_no_tool_prints_a_notebooks_password(make_repo, cli):
    repo = make_repo({"sales.ipynb": notebook("import db", f'sales = connect(password="{RANDOM}")')})
    for prompt in ("@repo.read path:sales.ipynb", "@repo.search query:sales", "@repo.symbol name:connect"):
        result = cli("ask", prompt, "--repo", repo, "--format", "json")
        assert (result.status, RANDOM in result.out) == (0, False)


def test_a_repeated_value_is_masked_too():
    assert RANDOM not in masked(f'# was {RANDOM}\nAPI_KEY = "{RANDOM}"', "a.py").text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_encodings_and_line_ends_change_nothing(make_repo, encoding):
    text = f"API_TOKEN={RANDOM}\r\n# café\r\nDB_PASSWORD={CHOSEN}\r\n"
    found = findings(make_repo({"app.ini": text.encode(encoding)}))
    assert [(each.line, each.quote) for each in found] == [(1, "API_TOKEN="), (3, "DB_PASSWORD=")]


def test_a_value_that_describes_itself_is_a_placeholder(make_repo):
    files = {"a.env": "APP_KEY=SomeRandomStringOf32Characters", "b.env": f"APP_KEY={RANDOM}"}
    assert [each.path for each in findings(make_repo(files))] == ["b.env"]


def test_a_signing_key_for_development_is_doubtful_and_a_services_key_is_not(make_repo):
    lines = f'SECRET_KEY = "{RANDOM}"\nMAILER_API_KEY = "{RANDOM}"\n'
    found = findings(make_repo({"settings/ci.py": lines, "settings/main.py": lines}))
    assert [each.evidence.place for each in found if each.confidence < CONFIDENT] == ["settings/ci.py:1"]


def test_a_value_for_tests_or_after_the_word_example_is_doubtful(make_repo):
    files = {
        ".drone.yml": f"DB_PASSWORD: {CHOSEN}",
        "a.yml": f"TEST_SECRET: {CHOSEN}",
        "b.yml": f"example: {GITHUB}",
        "c.yml": f"DB_PASSWORD: {CHOSEN}",
    }
    assert [each.path for each in findings(make_repo(files)) if each.confidence >= CONFIDENT] == ["c.yml"]


def test_secrets_of_throwaway_services_and_defaults_for_deployment_are_doubtful(make_repo):
    files = {
        ".github/workflows/ci.yml": f"STORE_SECRET_KEY: {RANDOM}",
        ".env.ci": f"CLIENT_SECRET={RANDOM}",
        "docker-compose.yml": f"DB_PASSWORD: {CHOSEN}",
        "notes.py": f'def f():\n    """Answers with\n\n    access_token = "{RANDOM}"\n    """\n',
        ".github/workflows/release.yml": f"TOKEN: {GITHUB}",
    }
    shown = {found.path: found.confidence >= CONFIDENT for found in findings(make_repo(files))}
    assert shown == {path: path.endswith("release.yml") for path in files}


def test_the_output_of_a_command_is_no_literal():
    assert not masked('export SECRET_KEY=$(cat "$KEY_FILE")', "boot.sh").secrets


def test_a_chosen_password_in_a_docstring_is_an_example(make_repo):
    line = f'password = "{CHOSEN}"'
    source = f'def f():\n    """Set it like this::\n\n        {line}\n    """\n    {line}\n'
    assert [(each.line, each.confidence < CONFIDENT) for each in findings(make_repo({"a.py": source}))] == [
        (4, True),
        (6, False),
    ]


def test_samples_are_doubtful(make_repo):
    line = f'API_KEY = "{RANDOM}"'
    samples = ("tests/test_a.py", "docs/a.md", ".env.example", "config.sample.toml", "phpunit.env")
    files = dict.fromkeys((*samples, "a.py", "dev/a.py", "src/main/java/com/example/A.java"), line)
    found = findings(make_repo(files | {"dev/b.py": f'password = "{CHOSEN}"'}))
    assert {each.path for each in found if each.confidence < CONFIDENT} == {*samples, "dev/b.py"}
    assert len(found) == len(files) + 1


@pytest.mark.parametrize(
    "line",
    ["RUN SECRET_KEY=unused-word ./build", "ENV URL=postgres://app:heron@db/app", "ENV DB_PASSWORD=test" + "123"],
)
def test_a_throwaway_value_is_doubtful_and_still_masked(line):
    result = masked(line, "Dockerfile")
    assert [each.confidence < CONFIDENT for each in result.secrets] == [True]
    assert MASK in result.text


def test_a_withheld_file_is_scanned_and_stays_unreadable(make_repo):
    repo = make_repo({".env": f"API_TOKEN={RANDOM}"})
    assert [each.quote for each in findings(repo)] == ["API_TOKEN="]
    assert repo.codebase().lines(".env") == []


def test_an_untracked_file_is_not_called_committed(make_repo):
    line = f'API_KEY = "{RANDOM}"'
    repo = make_repo({"a.py": line, ".gitignore": ".env"}).write({"b.py": line, ".env": line})
    tracked, untracked = findings(repo)
    assert ("history" in tracked.fix, "not track" in tracked.message) == (True, False)
    assert ("history" in untracked.fix, "not track" in untracked.message) == (False, True)


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        ({"a.py": 'apiKey = "§"', "settings.py": 'A = os.environ["HOST"]'}, '`os.environ["API_KEY"]` (see `settings.py:1`)'),
        ({"a.py": 'api_key = "§"', "config.py": "class Settings(BaseSettings): ..."}, "`API_KEY` with no default in `Settings`"),
        ({"a.js": f"const gh = {{ auth: '{GITHUB}' }}", "b.js": "listen(process.env.PORT)"}, "`process.env.AUTH`"),
        ({"a.py": 'k = os.getenv("API_KEY", "§")'}, "Remove the fallback"),
        ({".github/workflows/a.yml": "env:\n  API_KEY: §"}, "${{ secrets.API_KEY }}"),
    ],
)  # fmt: skip
def test_the_fix_follows_the_repository(make_repo, files, advice):
    [found] = findings(make_repo({path: text.replace("§", RANDOM) for path, text in files.items()}))
    assert "Rotate" in found.fix
    assert advice in found.fix


def test_a_fingerprint_says_nothing_of_the_value(make_repo):
    repo = make_repo({"a.py": f'API_KEY = "{RANDOM}"\nTOKEN = "{RANDOM}"'})
    before = [each.fingerprint for each in findings(repo)]
    repo.write({"a.py": f'\nAPI_KEY = "{noise(40)}"\nTOKEN = "{noise(41)}"'})
    assert [each.fingerprint for each in findings(repo)] == before
    assert len(set(before)) == 2


@pytest.mark.parametrize("path", ["a.py", "a.toml", ".env"])
def test_a_comment_silences_the_finding_and_leaves_the_mask(make_repo, path):
    line = f'API_KEY = "{RANDOM}"'
    text = f"{line} # gitleaks:allow\n# hybridflow: ignore[committed-secret]\n{line}\n{line} # nosec B608\n"
    assert [each.line for each in findings(make_repo({path: text}))] == [4]
    assert RANDOM not in masked(text, path).text


def test_unchanged_files_are_not_read_again(make_repo, monkeypatch):
    repo = make_repo({"a.py": "a = 1", "b.py": "b = 1"})
    assert findings(repo) == []
    repo.write({"b.py": f'API_KEY = "{RANDOM}"'})
    read, load = set(), contents.load
    monkeypatch.setattr(contents, "load", lambda root, path: read.add(path) or load(root, path))
    assert list(repo.codebase().secrets(["a.py", "b.py"])) == ["b.py"]
    assert read == {"b.py"}


PIECES = st.sampled_from(
    [*"\"'`=:,.-_/\\@({[<$ \n", "a", "A1", "é", "password", "secret_key", "api_key=", "token: ", "://", "://a:", "eyJ",
     "sk-", "jwt.sign(", "Bearer ", "env(", "AK" + "IA", key_block()[:31], noise(30), GITHUB, CHOSEN]
)  # fmt: skip


@given(st.lists(PIECES, max_size=3).map("".join), st.lists(PIECES, min_size=1, max_size=6).map("".join))
def test_a_long_line_only_gains_masks(start, unit):
    """At this length, a pattern that takes quadratic time would hold the test up for minutes."""
    text = start + unit * (100_000 // len(unit))
    hidden = masked(text, "a.yml").text
    assert all(new == old or (new == MASK and old != "\n") for new, old in zip(hidden, text, strict=True))


def stored(folder):
    """All that the files under a folder hold, with the cache's rows unpacked."""
    for path in filter(lambda each: each.is_file(), folder.rglob("*")):
        yield path.read_bytes()
        if path.name == "cache.db":
            with closing(sqlite3.connect(path)) as database:
                yield from (zlib.decompress(value) for (value,) in database.execute("SELECT value FROM Cache"))


def test_no_value_reaches_any_output_or_store(make_repo, server, cli, monkeypatch, tmp_path):
    # Values in one case and with no punctuation are single words to the index.
    values = [noise(30, HEX, seed) + "7" for seed in range(8)]
    repo = make_repo(
        {
            "billing.py": f"""
                import os
                API_KEY = "{values[0]}"
                def charge_invoice(request, token="{values[1]}"):
                    url = "postgres://app:{values[2]}@db.internal/billing"
                    return connect(password="{values[3]}").execute("SELECT * FROM t WHERE a = " + request.GET["a"])
                """,
            "tests/test_billing.py": f'def test_charge_invoice():\n    charge_invoice(None, token="{values[4]}")',
            "billing.yml": f"invoice_api_key: {values[5]}\nkey: |\n{key_block()}",
            ".env": f"BILLING_SECRET={values[6]}",
        }
    ).commit(f"Charge an invoice with api_key={values[7]}", {"invoice.py": "from billing import charge_invoice"})
    monkeypatch.chdir(repo.root)
    task, baseline = "Charge an invoice with the billing api key", tmp_path / "baseline.json"
    commands = [
        *(("search", task, "--format", each) for each in ("text", "json")),
        *(("ask", task, "--path", "research", "--format", each) for each in ("text", "json", "markdown")),
        *(
            ("ask", each)
            for each in (
                "@repo.read path:billing.py",
                "@repo.read path:billing.yml",
                "@repo.symbol name:charge_invoice",
            )
        ),
        *(("audit", "--format", each) for each in ("text", "json", "markdown", "sarif", "html")),
        ("audit", "--write-baseline", baseline),
    ]
    results = [cli(*command) for command in commands]
    assert [each.status for each in results] == [0] * len(commands)
    assert {"committed-secret", "sql-injection"} <= {each["rule"] for each in results[9].json()["findings"]}
    shown = "".join(each.out + each.err for each in results) + baseline.read_text()
    kept = b"".join(stored(Home.locate().config)).lower()
    assert b"charge_invoice" in kept
    assert b"given a literal secret" in kept, "the audit's artifacts are among what was searched"
    index = repo.codebase().index
    for value in (*values, noise(64, seed=1).lower()):
        assert value[4:20] not in shown.lower()
        assert value[4:20].encode() not in kept
        assert index.count("body", (value,)) == 0
