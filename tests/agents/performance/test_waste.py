"""Each pair is waste that one file shows, and the nearest code that is none."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.agents.performance import RULES
from hybridflow.agents.performance.waste.backtracking import attack_on

FRAMES = {
    "py": "import asyncio, functools, httpx, json, re, requests, time\n{}",
    "js": "const fs = require('fs'), bcrypt = require('bcrypt');\n{}",
    "go": 'package a\nimport ("os"; "regexp"; "slices"; "strings")\n{}',
    "php": "<?php\n{}",
}
PAIRS = [
    ("py", "whole-table", "n = len(Order.objects.all())", "n = Order.objects.all().count()"),
    ("py", "whole-table", "def f():\n    rows = Order.objects.filter(a=1)\n    return bool(rows)", "def f():\n    rows = Order.objects.filter(a=1)\n    return rows if rows else None"),
    ("py", "whole-table", "due = [o for o in Order.objects.all() if o.due]", "due = [o for o in Order.objects.all() if o.is_due()]"),
    ("py", "whole-table", "n = len(db.query(Order).all())", "n = len(db.query(Order).limit(9).all())"),
    ("js", "whole-table", "async function f() { return (await prisma.order.findMany()).length }", "async function f() { return (await prisma.order.findMany({ take: 9 })).length }"),
    ("php", "whole-table", "$n = Order::where('a', 1)->get()->count();", "$n = Order::where('a', 1)->count();"),
    ("go", "whole-table", "func f() int { var all []Order; db.Find(&all); return len(all) }", "func f() []Order { var all []Order; db.Find(&all); return all }"),
    ("py", "whole-file", "def f(p):\n    return len(open(p).readlines())", "def f(p):\n    return sorted(open(p).readlines())"),
    ("js", "whole-file", "function f(p) { return fs.readFileSync(p).toString().split('\\n')[0] }", "function f() { return fs.readFileSync('version.txt').toString().split('\\n')[0] }"),
    ("py", "growing-cache", "cache = {}\ndef f(url):\n    cache[url] = get(url)", "cache = {}\ndef f(url):\n    cache[url] = get(url)\n    cache.pop(oldest())"),
    ("py", "growing-cache", "@functools.lru_cache(maxsize=None)\ndef f(user_id): pass", "@functools.lru_cache(maxsize=99)\ndef f(user_id): pass"),
    ("js", "growing-cache", "const cache = new Map();\nfunction f(token) { cache.set(token, 1) }", "const cache = new Map();\nfunction f(locale) { cache.set(locale, 1) }"),
    ("go", "growing-cache", "var cache = map[string]int{}\nfunc f(url string) { cache[url] = 1 }", "var cache = map[string]int{}\nfunc f(url string) { cache[url] = 1; delete(cache, old) }"),
    ("py", "search-in-loop", "def f(orders, users):\n    ids = [u.id for u in users]\n    return [o for o in orders if o.user in ids]", "def f(orders, users):\n    ids = {u.id for u in users}\n    return [o for o in orders if o.user in ids]"),
    ("js", "search-in-loop", "orders.map(o => users.find(u => u.id === o.user))", "orders.map(o => ['a', 'b'].find(u => u === o.user))"),
    ("php", "search-in-loop", "foreach ($orders as $o) { in_array($o->user, $userIds); }", "foreach ($orders as $o) { in_array($o->user, self::STAFF); }"),
    ("go", "search-in-loop", "func f() { for _, o := range orders { slices.Contains(users, o) } }", "func f() { for _, o := range orders { strings.Contains(users, o) } }"),
    ("py", "sort-in-loop", "for o in orders:\n    kept.append(o)\n    kept.sort()", "for o in orders:\n    o.lines.sort()"),
    ("js", "sort-in-loop", "for (const o of orders) { users.sort() }", "for (const o of orders) { users.sort(); users.pop() }"),
    ("js", "copied-accumulator", "orders.reduce((all, o) => ({ ...all, [o.id]: o }), {})", "orders.reduce((all, o) => ({ ...all, last: o }), {})"),
    ("py", "copied-accumulator", "for o in orders:\n    kept = kept + [o]", "for o in orders:\n    kept += [o]"),
    ("php", "copied-accumulator", "foreach ($orders as $o) { $all = array_merge($all, $o); }", "foreach ($orders as $o) { $all = array_merge($base, $o); }"),
    ("py", "exponential-regex", r"re.match(r'(\w+\s?)+$', text)", r"re.match(r'(\w+\s)+$', text)"),
    ("js", "exponential-regex", "/^(a+)+$/.test(text)", "/^(a+)+/.test(text)"),
    ("php", "exponential-regex", "preg_match('/^(\\d+)*x/', $text);", "preg_match('/^(\\d++)*x/', $text);"),
    ("py", "blocking-call", "async def f():\n    time.sleep(1)", "async def f():\n    await asyncio.sleep(1)"),
    ("py", "blocking-call", "def g(u):\n    return requests.get(u)\nasync def f(u):\n    g(u)", "def g(u):\n    return requests.get(u)\nasync def f(u):\n    await asyncio.to_thread(g, u)"),
    ("js", "blocking-call", "app.post('/a', (req, res) => bcrypt.hashSync(req.body.a))", "const hash = bcrypt.hashSync('a')"),
    ("js", "serial-requests", "async function f() { const a = await fetch('/a'); const b = await fetch('/b'); }", "async function f() { const a = await fetch('/a'); const b = await fetch(a.url); }"),
    ("py", "serial-requests", "async def f(c: httpx.AsyncClient):\n    a = await c.get('/a')\n    b = await c.get('/b')", "async def f(c: httpx.AsyncClient):\n    a = await c.post('/a')\n    b = await c.get('/b')"),
    ("js", "request-per-item", "async function f(urls) { for (const u of urls) await fetch(u) }", "async function f(urls) { for (const u of urls) { await fetch(u); await sleep(1) } }"),
    ("go", "repeated-setup", 'func f() { for _, o := range orders { regexp.MustCompile("a+") } }', "func f() { for _, o := range orders { regexp.MustCompile(o) } }"),
    ("py", "repeated-setup", "def view(request):\n    return json.load(open('rates.json'))", "def view(request, name):\n    return json.load(open(name))"),
    ("js", "repeated-setup", "app.get('/', (req, res) => { const db = new PrismaClient() })", "const db = new PrismaClient()"),
]  # fmt: skip


@pytest.mark.parametrize(("suffix", "rule", "waste", "near_miss"), PAIRS)
def test_a_rule_fires_and_its_near_miss_does_not(found, suffix, rule, waste, near_miss):
    files = {f"{name}.{suffix}": FRAMES[suffix].format(code) for name, code in (("bad", waste), ("good", near_miss))}
    assert [(each.path, each.rule) for each in found(files)] == [(f"bad.{suffix}", rule)]


def test_every_rule_that_is_not_about_queries_has_a_pair():
    about_queries = {"lazy-relation", "defeated-prefetch", "query-in-loop", "repeated-query", "write-in-loop"}
    assert {each[1] for each in PAIRS} == {rule.id for rule in RULES} - about_queries


@given(
    st.lists(st.sampled_from([*"ab()|*+?^$.[]\\{}", "(?:", "(?=", r"\w", "{2,}", "(a+)+"]), max_size=12).map("".join)
)
def test_any_pattern_is_judged_and_an_attack_is_a_text_that_it_rejects(pattern):
    if attack := attack_on(pattern, ""):
        assert attack.repeated
        assert re.fullmatch(pattern, attack.start + attack.repeated * 4 + attack.end) is None
