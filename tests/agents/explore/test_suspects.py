import time

import pytest

from hybridflow.agents.core.checking import check
from hybridflow.agents.core.focus import find_focus
from hybridflow.agents.core.request import Request
from hybridflow.agents.explore.suspects.ranking import Suspects
from hybridflow.config.weights import load_weights

SHOP = {
    "shop/api.py": """
        from flask import Flask

        from shop.cart import Cart
        from shop.stock import reserve

        app = Flask(__name__)


        @app.post("/orders")
        def place_order():
            return reserve("sku")


        def checkout(user):
            return Cart(user, currency="EUR").total()
    """,
    "shop/cart.py": """
        class Cart:
            def __init__(self, user):
                self.user = user

            def forget(self):
                self.lines = None

            def total(self):
                return sum(line.price for line in self.lines)
    """,
    "shop/stock.py": """
        def reserve(sku):
            return take(sku, 1)


        def take(sku, count):
            if count > 0:
                raise ValueError(f"Only {count} of {sku} are left in the warehouse")
    """,
    "shop/mail.py": """
        def send_newsletter(subscribers):
            for subscriber in subscribers:
                if subscriber.confirmed:
                    deliver(subscriber)


        def deliver(person):
            return person.address.lower()
    """,
}
TRACE = """Traceback (most recent call last):
  File "/venv/lib/python3.12/site-packages/flask/api.py", line 2, in dispatch
  File "/srv/release-7/shop/api.py", line 15, in checkout
  File "/srv/release-7/shop/cart.py", line {line}, in total
{source}TypeError: 'NoneType' object is not iterable"""


def diagnosed(repo, prompt):
    report, dropped = check(repo.analyse("explore", prompt, "diagnose"), repo.codebase())
    assert not dropped
    return report.answer


def signals_of(repo, prompt):
    codebase = repo.codebase()
    return Suspects(Request(prompt, find_focus(prompt, codebase, kind="diagnose")), codebase).signals()


def suspects(answer):
    return [claim.evidence[0].place for claim in answer.claims if claim.form == "ranked"]


def reasons(answer, heading="Suspects"):
    return [claim.text for claim in answer.claims if claim.heading == heading]


def test_a_trace_leads_to_its_failing_line_the_writers_of_its_state_and_its_callers(make_repo):
    answer = diagnosed(make_repo(SHOP), TRACE.format(line=9, source=""))
    assert answer.certainty == "sure"
    assert answer.summary.startswith("Look first at `Cart.total` at `shop/cart.py:9`")
    assert suspects(answer) == ["shop/cart.py:9", "shop/cart.py:6", "shop/api.py:15"]
    assert "it sets `lines`" in reasons(answer)[1]
    assert "self.lines" in answer.excerpts[0].text


def test_a_trace_of_another_version_is_placed_by_its_quoted_line(make_repo):
    trace = TRACE.format(line=3, source="    return sum(line.price for line in self.lines)\n")
    assert suspects(diagnosed(make_repo(SHOP), trace))[0] == "shop/cart.py:9"


def test_a_trace_whose_lines_do_not_fit_is_placed_by_name_and_is_not_sure(make_repo):
    answer = diagnosed(make_repo(SHOP), TRACE.format(line=300, source=""))
    assert (answer.certainty, "`Cart.total`" in answer.summary) == ("likely", True)
    assert "found by name" in answer.unfollowed[0].text


def test_a_frame_in_built_javascript_leads_to_the_typescript(make_repo):
    repo = make_repo({"src/billing/tax.ts": "export function rate(order) {\n  return order.country.vat;\n}\n"})
    trace = "TypeError: Cannot read properties of null (reading 'vat')\n    at rate (/app/dist/billing/tax.js:40:9)"
    assert suspects(diagnosed(repo, trace)) == ["src/billing/tax.ts:2"]


def test_the_call_that_the_error_names_is_shown(make_repo):
    trace = """Traceback (most recent call last):
  File "/app/shop/api.py", line 15, in checkout
TypeError: Cart.__init__() got an unexpected keyword argument 'currency'"""
    answer = diagnosed(make_repo(SHOP), trace)
    assert suspects(answer)[:2] == ["shop/api.py:15", "shop/cart.py:2"]
    assert [shown.path for shown in answer.excerpts] == ["shop/api.py", "shop/cart.py"]


def test_in_a_race_the_writer_without_a_lock_comes_first(make_repo):
    source = """
        package pool

        func (p *Pool) Get(id int) string {
            p.mu.RLock()
            defer p.mu.RUnlock()
            return p.names[id]
        }

        func (p *Pool) Put(id int) {
            p.mu.Lock()
            defer p.mu.Unlock()
            p.names[id] = "x"
        }

        func (p *Pool) Drop(id int) {
            p.mu.Lock()
            p.mu.Unlock()
            delete(p.names, id)
        }
    """
    trace = "fatal error: concurrent map read and map write\n\nx/pool.(*Pool).Get(0x1)\n\t/src/pool/pool.go:6 +0x8c"
    answer = diagnosed(make_repo({"pool/pool.go": source}), trace)
    assert suspects(answer) == ["pool/pool.go:18", "pool/pool.go:6", "pool/pool.go:12"]


def test_a_trace_in_a_language_that_is_not_parsed_is_placed(make_repo):
    repo = make_repo({"app/models/cart.rb": "class Cart\n  def total\n    @lines.sum\n  end\nend\n"})
    answer = diagnosed(repo, "NoMethodError: undefined method `sum' for nil\n/srv/app/models/cart.rb:3:in `total'")
    assert answer.summary.startswith("Look first at `Cart.total` at `app/models/cart.rb:3`")


def test_the_frames_of_two_traces_are_not_joined(make_repo):
    repo = make_repo(
        {f"src/{name}.js": f"export function {name}(a) {{\n  return a.b;\n}}\n" for name in ("one", "two")}
    )
    log = "TypeError: no a\n    at one (/app/src/one.js:2:3)\nRangeError: no b\n    at two (/app/src/two.js:2:3)"
    answer = diagnosed(repo, log)
    assert suspects(answer)[0] == "src/one.js:2"
    assert "passes through" not in " ".join(reasons(answer))


def test_a_message_in_a_constant_leads_to_whoever_gives_it(make_repo):
    repo = make_repo(
        {
            "shop/texts.py": 'CLOSED = "The till is closed for today"\n',
            "shop/till.py": "from shop.texts import CLOSED\n\n\ndef ring_up():\n    raise ValueError(CLOSED)\n",
        }
    )
    assert "shop/till.py:5" in suspects(diagnosed(repo, 'It says "The till is closed for today" at noon'))


def test_a_library_s_message_is_said_to_have_no_origin_here(make_repo):
    answer = diagnosed(make_repo(SHOP), "Sending the newsletter logs this:\nERROR relay access was denied")
    assert answer.certainty == "guess"
    assert '"relay access was denied"' in answer.unfollowed[0].text


def test_the_ordinary_lines_of_a_long_log_do_not_choose_the_suspects(make_repo):
    noise = "".join(f"time=10:00:00 level=INFO msg=cart total for user {number}\n" for number in range(200))
    answer = diagnosed(make_repo(SHOP), f"What is wrong?\n{noise}time=10:00:01 ERROR newsletter stopped\n{noise}")
    assert "`send_newsletter`" in answer.summary


def test_a_trace_of_libraries_alone_is_said_to_be_one(make_repo):
    trace = 'The newsletter fails:\n  File "/venv/site-packages/smtp/mail.py", line 2, in send\nOSError: closed'
    answer = diagnosed(make_repo(SHOP), trace)
    assert answer.certainty == "guess"
    assert "none is in this repository" in answer.unfollowed[0].text


def test_a_logged_message_leads_to_its_format_string(make_repo):
    answer = diagnosed(make_repo(SHOP), "2026-01-02 10:00:00 ERROR [worker] Only 3 of AB12 are left in the warehouse")
    assert (answer.certainty, suspects(answer)[0]) == ("sure", "shop/stock.py:7")
    assert "`reserve`" in reasons(answer)[0]


def test_a_translated_label_leads_to_the_handler_behind_its_button(make_repo):
    repo = make_repo(
        {
            "locales/en.json": '{\n  "wipe": "Start over"\n}\n',
            "src/Basket.jsx": """
                import { purge } from "./store";

                export function Basket() {
                  const reset = () => {
                    purge();
                  };
                  return (
                    <button onClick={reset}>
                      {t("wipe")}
                    </button>
                  );
                }
            """,
            "src/store.js": "export function purge() {\n  localStorage.clear();\n}\n",
        }
    )
    text = " ".join(reasons(diagnosed(repo, 'Pressing "Start over" also signs me out')))
    assert '`purge`: "Start over" leads to it, through `Basket.reset`' in text


def test_a_route_is_followed_to_the_code_that_does_the_work(make_repo):
    text = " ".join(reasons(diagnosed(make_repo(SHOP), "POST /orders gives a 500 now and then")))
    assert "`take`" in text
    assert "`POST /orders` leads to it" in text
    assert "newsletter" not in text


def test_a_command_is_followed_from_the_file_that_is_named_for_it(make_repo):
    command = "from shop.stock import reserve\n\n\ndef run():\n    reserve('a')\n"
    answer = diagnosed(make_repo(SHOP | {"shop/commands/nightly.py": command}), "`shop nightly` hangs")
    assert "the command `nightly` leads to it" in " ".join(reasons(answer))


def test_a_slow_page_suspects_its_handler_and_what_that_calls(make_repo):
    views = """
        from flask import Flask

        from shop.stock import reserve

        app = Flask(__name__)


        @app.get("/catalogue")
        def catalogue():
            return [reserve(sku) for sku in "abc"]
    """
    text = " ".join(reasons(diagnosed(make_repo(SHOP | {"shop/views.py": views}), "The catalogue is slow")))
    assert "it handles `GET /catalogue`" in text
    assert "`GET /catalogue` leads to it" in text


def test_words_alone_are_a_guess_and_name_what_the_best_match_calls(make_repo):
    answer = diagnosed(make_repo(SHOP), "Some confirmed subscribers never receive the newsletter")
    assert answer.certainty == "guess"
    assert answer.summary.startswith("The best guess is `send_newsletter` at `shop/mail.py:")
    assert "`deliver`" in reasons(answer)[0]
    assert answer.advice


@pytest.mark.parametrize(
    ("prompt", "leaning"),
    [
        ("The coupon is lost when I scroll the dialog", 1),
        ("The cron job loses the coupon", -1),
        ("The coupon is lost", 0),
    ],
)
def test_a_client_s_code_counts_by_the_side_that_the_symptom_speaks_of(make_repo, prompt, leaning):
    source = "export function keep(coupon) {\n  return coupon.code;\n}\n"
    repo = make_repo({"ui/coupon.js": source, "srv/coupon.js": source})
    signal = signals_of(repo, prompt)["is a client's, as the symptom is"]
    assert {unit.path: value for unit, value in signal.items()} == {"ui/coupon.js": leaning}


def test_a_function_has_the_words_of_its_caller_too(make_repo):
    source = """
        def renew_subscription(plan):
            return round_price(plan)


        def round_price(plan):
            return int(plan)


        def round_tip(price):
            return int(price)
    """
    signal = signals_of(make_repo({"a.py": source}), "Renewing a subscription rounds the price")[
        "words with a caller's"
    ]
    assert max(signal, key=signal.get).name == "round_price"


def test_a_docstring_is_not_shown_as_the_telling_line(make_repo):
    source = 'def go(items):\n    """Sort the invoices\n    by their customer."""\n    return sorted(items.invoices)\n'
    assert suspects(diagnosed(make_repo({"a.py": source}), "Invoices are not sorted by customer")) == ["a.py:4"]


def test_a_typed_command_is_no_message_and_the_words_after_it_are_no_command(make_repo):
    source = 'def usage():\n    print("try shop sync all open orders")\n'
    repo = make_repo({"shop/help.py": source, "shop/nightly.py": "def run():\n    return 1\n"})
    answer = diagnosed(repo, "It hangs in `shop sync all open orders`. nightly runs are fine")
    assert answer.certainty == "guess"
    assert not any("repeats" in text or "the command" in text for text in reasons(answer))


def test_whoever_runs_the_class_that_writes_a_message_is_named(make_repo):
    action = """
        <?php
        class FetchRate
        {
            use AsAction;

            public function handle()
            {
                throw new Exception('The exchange did not answer in time');
            }
        }
    """
    job = "<?php\nclass Bill\n{\n    public function send()\n    {\n        FetchRate::run();\n    }\n}\n"
    repo = make_repo({"app/FetchRate.php": action, "app/Bill.php": job})
    answer = diagnosed(repo, 'We get "The exchange did not answer in time"')
    assert suspects(answer) == ["app/FetchRate.php:8", "app/Bill.php:6"]


def test_a_wrapped_function_is_suspected_through_its_caller(make_repo):
    repo = make_repo(
        {
            "src/coupon.js": 'import { store } from "./db";\n\nexport function redeemCoupon() {\n  store();\n}\n',
            "src/db.js": "export const store = guarded(() => {\n  write();\n});\n",
        }
    )
    assert "`store`: `redeemCoupon` calls it." in reasons(diagnosed(repo, "Redeeming a coupon is refused"))


@pytest.mark.parametrize("prompt", ["The Kubernetes operator crashes", "???"])
def test_nothing_is_invented_for_what_is_not_here(make_repo, prompt):
    assert diagnosed(make_repo(SHOP), prompt) is None


def test_the_shipped_weights_are_those_of_the_signals(make_repo):
    assert set(signals_of(make_repo(SHOP), "The newsletter is sent twice")) == set(load_weights("suspect"))


def test_the_last_changes_to_the_first_suspect_are_named(make_repo):
    repo = make_repo(SHOP)
    cart = (repo.root / "shop/cart.py").read_text()
    repo.commit("Add up the net price", {"shop/cart.py": cart.replace("line.price", "line.net")})
    repo.commit("Something else", {"README.md": "Shop\n"})
    trace = TRACE.format(line=9, source="")
    (change,) = reasons(diagnosed(repo, trace), "Last changes there")
    assert change.endswith("Add up the net price")
    repo.write({"shop/cart.py": cart.replace("line.price", "line.gross")})
    assert reasons(diagnosed(repo, trace), "Last changes there") == ["Not yet committed"]


def test_a_repository_s_filters_are_not_run_to_find_the_last_changes(make_repo, tmp_path):
    repo = make_repo(SHOP | {".gitattributes": "*.py filter=mark diff=mark\n"})
    for setting in ("filter.mark.clean", "diff.mark.textconv"):
        repo.git("config", setting, f"touch {tmp_path / 'ran'}; cat")
    assert diagnosed(repo, TRACE.format(line=9, source="")).certainty == "sure"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("options", [{"git": False}, {"commit": False}])
def test_it_needs_no_history(make_repo, options):
    answer = diagnosed(make_repo(SHOP, **options), TRACE.format(line=9, source=""))
    assert (suspects(answer)[0], reasons(answer, "Last changes there")) == ("shop/cart.py:9", [])


def test_a_trace_in_the_middle_of_a_long_log_is_found_quickly(make_repo):
    noise = "".join(f"2026-01-02 10:00:00 INFO served request {number} in 3 ms\n" for number in range(10_000))
    repo, started = make_repo(SHOP), time.process_time()
    answer = diagnosed(repo, f"What went wrong?\n{noise}{TRACE.format(line=9, source='')}\n{noise}")
    assert suspects(answer)[0] == "shop/cart.py:9"
    assert time.process_time() - started < 5


def test_a_quoted_message_that_no_file_has_is_said_to_have_no_origin_here(make_repo):
    answer = diagnosed(make_repo(SHOP), "Sending the newsletter shows 'Outbox is locked'. Why?")
    assert '"Outbox is locked"' in answer.unfollowed[0].text


def test_a_long_table_of_routes_is_no_suspect_for_having_every_word(make_repo):
    routes = "".join(f"Route::get('/chapters/part{n}/pages/hidden', [Pages::class, 'show']);\n" for n in range(30))
    files = {
        "routes/web.php": f"<?php\n{routes}",
        "app/Books.php": "<?php\nclass Books {\n  function read($chapter) {\n    return $chapter->pages;\n  }\n}\n",
    }
    answer = diagnosed(make_repo(files), "A customer says that hidden pages of a chapter are listed")
    assert [place.partition(":")[0] for place in suspects(answer)] == ["app/Books.php"]


def test_one_shared_word_makes_no_suspect(make_repo):
    files = {"calendar.js": "function suspend() {\n  clearTimeout(ticker);\n}\n"}
    answer = diagnosed(make_repo(files), "The price is off by a hundred for a ticker")
    assert (answer.summary.startswith("There is no suspect"), suspects(answer)) == (True, [])


def test_of_two_messages_that_begin_alike_the_repeated_one_is_cited(make_repo):
    source = """
        def resolve(host):
            if is_local(host):
                raise Unsafe("URL resolves to a blocked internal hostname.")
            raise Unsafe("URL resolves to a blocked internal IP address.")
    """
    answer = diagnosed(make_repo({"net.py": source}), "It fails with\nURL resolves to a blocked internal IP address")
    assert suspects(answer) == ["net.py:4"]


def test_a_made_up_host_is_no_word_of_the_symptom(make_repo):
    files = {"a.py": 'def oauth():\n    return get("example.org")\n', "b.py": "def clear_session():\n    pass\n"}
    assert suspects(diagnosed(make_repo(files), "On example.org the session is lost")) == ["b.py:1"]
