import pytest

from hybridflow.codebase.syntax.analysis import parse
from hybridflow.codebase.syntax.extract import outline
from hybridflow.codebase.syntax.languages.plain import plain_symbols

NESTED = {
    "a.py": "LIMITS = {\n    'a': 1,\n}\ndouble = lambda x: x\n\n\n@cached(1)\ndef outer(a=1):\n    import os\n    if a:\n        class Inner:\n            size = 1\n    return 2\n",
    "a.go": "package a\nvar x = []int{\n1,\n}\nfunc outer() {\n\ttype inner struct{ Size int }\n\tf := func() {}\n}\n",
    "a.php": "<?php\nclass A {\n  public $x = [\n1];\n  function __construct(private B $b) {}\n  function outer() { require 'b.php'; $f = fn() => 1; }\n}\n",
}


@pytest.mark.parametrize("path", NESTED)
def test_skimming_finds_the_symbols_and_imports_that_a_full_reading_does(path):
    skimmed, read = (outline(parse(path, NESTED[path], skim=skim)) for skim in (True, False))
    assert (skimmed.symbols, skimmed.imports) == (read.symbols, read.imports)
    assert len(read.symbols) > 2


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.rb", "class Shop::Cart\n  def total\n  end\nend\ndef free\nend", [("Cart", 1, 4), ("Cart.total", 2, 4), ("free", 5, 6)]),
        ("a.c", "int total(void);\nstatic int *total(int a)\n{\n  if (a) {\n  }\n}", [("total", 2, 6)]),
        ("a.prisma", "model Cart {\n  id Int\n}", [("Cart", 1, 3)]),
        ("a.txt", "class Cart", []),
    ],
)  # fmt: skip
def test_languages_without_a_grammar_have_symbols_too(path, text, expected):
    assert [(each.qualified, each.line, each.end) for each in plain_symbols(path, text)] == expected
