import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.codebase.syntax.analysis import parse
from hybridflow.codebase.syntax.extract import FACTS
from hybridflow.codebase.syntax.packing import pack, unpack


def extract(path, source):
    return FACTS.run(parse(path, source))


# Each defines the class Cart with the method total, which calls price, and imports one module.
SAMPLES = {
    "a.py": ("from ..shop.prices import price\nclass Cart(Base):\n    @cached\n    def total(self):\n        return price(1)\n", "../shop/prices", 4),
    "a.js": ("const { price } = require('./prices');\nclass Cart extends Base {\n  total() { return price(1); }\n}\n", "./prices", 3),
    "a.ts": ("import { price } from '@/prices';\nexport class Cart extends Base<T> {\n  total = (): number => price(1);\n}\n", "@/prices", 3),
    "a.tsx": ("import { price } from './prices';\nclass Cart extends Base {\n  total() { return <b>{price(1)}</b>; }\n}\n", "./prices", 3),
    "a.vue": ("<template>\n<p/>\n</template>\n<script lang=\"ts\">\nimport { price } from './prices';\nclass Cart extends Base {\n  total() { price(1) }\n}\n</script>\n", "./prices", 7),
    "a.go": ('package a\nimport "x.dev/shop/prices"\ntype Cart struct{ Size int }\nfunc (c *Cart) total() int { return price(1) }\n', "x.dev/shop/prices", 4),
    "a.php": ("<?php\nuse Shop\\Prices;\nclass Cart extends Base {\n  function total() { return price(1); }\n}\n", "Shop/Prices", 4),
    "a.dart": ("import 'package:shop/prices.dart';\nclass Cart extends Base {\n  @override\n  int total() {\n    return price(1);\n  }\n}\n", "shop/lib/prices.dart", 4),
    "A.java": ("import shop.Prices;\nclass Cart extends Base {\n  @Override\n  int total() { return price(1); }\n}\n", "shop/Prices", 4),
    "a.rs": ("use crate::prices::{price};\nstruct Cart;\nimpl Cart {\n  fn total(&self) -> i32 { price(1) }\n}\n", "crate/prices", 4),
}  # fmt: skip


@pytest.mark.parametrize("path", SAMPLES)
def test_symbols_imports_and_calls(path):
    source, module, line = SAMPLES[path]
    facts = extract(path, source)
    assert facts.parsed
    assert ("Cart", "class") in [(symbol.name, symbol.kind) for symbol in facts.symbols]
    assert [(s.qualified, s.line) for s in facts.symbols if s.kind == "method"] == [("Cart.total", line)]
    assert [entry.module for entry in facts.imports] == [module]
    assert [facts.holder(use).name for use in facts.uses if (use.kind, use.name) == ("call", "price")] == ["total"]


def test_a_syntax_error_keeps_the_rest_of_the_file():
    facts = extract("a.py", "def good(): pass\n\ndef bad(:\n")
    assert not facts.parsed
    assert facts.symbols[0].name == "good"


@given(st.sampled_from(list(SAMPLES)), st.data())
def test_damaged_source_gives_lines_that_exist_and_a_tree_that_can_be_kept(path, data):
    source = SAMPLES[path][0]
    start = data.draw(st.integers(0, len(source)))
    source = (
        source[:start]
        + data.draw(st.text("(){}'\"`$@.,:\n aé", max_size=6))
        + source[start + data.draw(st.integers(0, 12)) :]
    )
    facts = extract(path, source)
    assert all(1 <= each.line <= source.count("\n") + 1 for each in (*facts.symbols, *facts.uses, *facts.imports))
    assert unpack(pack(tree := parse(path, source))) == tree


def test_a_kept_tree_has_the_keys_of_unpacked_parameters_and_the_names_of_imports():
    tree = parse("a.js", "import {Name, a as Call} from 'x'; import 'y'; function f({q: {id}} = {}) { `é${id}` }")
    assert unpack(pack(tree)) == tree
