"""Valid code that the grammars do not know."""

import pytest

from hybridflow.codebase.syntax import ir
from hybridflow.codebase.syntax.analysis import parse
from hybridflow.codebase.syntax.extract import extract
from hybridflow.codebase.syntax.statements import Statements

JSX = [
    "x = <a>Q & A && more</a>",
    'x = <a href="/x?a=1&b=2">y &amp; z</a>',
    'export { a } from "a" with { type: "json" }',
]
VALID = {
    "a.jsx": [*JSX, 'import a from "a" assert { type: "json" }', "class A { accessor x = 1 }"],
    "a.tsx": JSX,
    "a.ts": [
        "db.$queryRaw<User[]>`select ${a}`",
        "db.$queryRaw<\n{ a: number;\nb: Array<string> }[]\n>`select ${a}`",
        "styled.div<{ a: () => void }>`a`",
        'export type * from "a"',
        'export type * as b from "a"',
        'import defer * as a from "a"',
        'f<import("a").B>(); f<typeof import("a")>()',
        'let a: import("a").B<C>[]',
        "[, a as B] = c",
        "interface A<in T, out U, in out V> {}",
        "interface A {\n  a: 1\n  <T>(b: T): T\n}",
        "interface A {\n  a: 1\n  in: 2\n  abstract: 3\n}",
        "type A = [symbol: 1, string?: 2]",
        "type A = keyof readonly B[]",
        "class A { static accessor y; }",
        "for (using a of b) {}",
        "let using = 1; using.a()",
    ],
    "a.py": [
        "def f[T = int](a=1): pass",
        "class A[T: str = int, *Ts = *tuple[int], **P = [int]]: pass",
        "type A[T = int] = list[T]",
        "x = *[1], 2",
        "lazy from a import b",
    ],
    "A.java": [
        "class A { void f() { if (a instanceof Shape.Point(int x, var y)) {} } }",
        "class A { void f() { switch (a) { case S.P(final int x, S.Q(var y)) -> {} } } }",
        "class A { void f() { switch (a) { case A _, B _ -> {} case final C c -> {} } } }",
        "class A { A() { int a = 1; super(a); } }",
        "class A { void f(String @B ... a) {} }",
        "import module java.base;",
    ],
    "a.go": ['package a\nvar a, b, c = new("x"), new(f(x)), new([]int)', "package a\nfunc (a A) F[T any]() {}"],
    "a.php": ["<?php (void) f();", "<?php class A { function __construct(final public int $b) {} }"],
    "a.rs": ['unsafe extern "C" { pub safe fn a(); }'],
}


@pytest.mark.parametrize(("path", "text"), [(path, text) for path, texts in VALID.items() for text in texts])
def test_valid_code_parses_whole(path, text):
    assert parse(path, text + "\n").gaps == ()


def test_the_code_around_keeps_its_meaning_and_its_text():
    text = 'if (a && b & c) go(<a href="?a=1&b=2">Q&A</a>, import("./page"), f<typeof import("a")>())\n'
    tree = parse("a.tsx", text)
    nodes = list(ir.walk(tree.root))
    assert tree.whole and [node.operator for node in nodes if isinstance(node, ir.Operation)] == ["and", "&"]
    assert "?a=1&b=2" in map(ir.literal, nodes)
    assert [entry.module for entry in extract(tree).imports] == ["./page"]
    assert "Q&A" in Statements("a.tsx", text).at(1, "go").essence


@pytest.mark.parametrize("arguments", ["<User>", "<User[]>"])
def test_a_tagged_template_with_type_arguments_is_a_call(arguments):
    uses = extract(parse("a.ts", f"await db.$queryRaw{arguments}`select 1`\n")).uses
    assert [use.name for use in uses if use.kind == "call"] == ["db.$queryRaw"]


def test_a_type_parameter_with_a_default_keeps_its_bound():
    (function,) = parse("a.py", "def f[T: Note = Memo, U = int](a): pass\n").root.items
    assert function.type_parameters == {"T": "Note", "U": ""}
