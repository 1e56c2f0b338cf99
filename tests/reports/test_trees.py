from hybridflow.reports.outline import Node, Outline, Section
from hybridflow.reports.terminal import to_text
from hybridflow.reports.trees import mermaid

TREE = [Node(depth, f"`{name}`", f"{name}.py:1") for depth, name in zip((0, 1, 2, 3, 2, 3), "abcdef", strict=True)]


def test_a_chain_branches_only_where_it_has_to():
    assert to_text(Outline("", [], [Section("Chain", [], tree=TREE)])).split("\n")[2:-1] == [
        "  a  a.py:1",
        "  → b  b.py:1",
        "  ├─ c  c.py:1",
        "  │  → d  d.py:1",
        "  └─ e  e.py:1",
        "     → f  f.py:1",
    ]


def test_the_diagram_has_the_same_edges():
    edges = [line.strip() for line in mermaid(TREE) if "-->" in line]
    assert edges == ["n0 --> n1", "n1 --> n2", "n2 --> n3", "n1 --> n4", "n4 --> n5"]
