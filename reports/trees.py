"""A chain drawn with lines, and as a Mermaid diagram."""

from .outline import Node, spans


def branches(tree: list[Node]) -> list[str]:
    """What stands before each node. An only child stays under its parent, so a long chain does not drift right."""
    parents = _parents(tree)
    # What stands before the children of each node.
    margins: dict[int | None, str] = {}
    drawn: list[str] = []
    for position, parent in enumerate(parents):
        if parent is None:
            mark, margins[position] = "", ""
        elif parents.count(parent) == 1:
            mark, margins[position] = margins[parent] + "\u2192 ", margins[parent]
        elif parent in parents[position + 1 :]:
            mark, margins[position] = margins[parent] + "\u251c\u2500 ", margins[parent] + "\u2502  "
        else:
            mark, margins[position] = margins[parent] + "\u2514\u2500 ", margins[parent] + "   "
        drawn.append(mark)
    return drawn


def plain(node: Node) -> str:
    return "".join(piece for piece, _ in spans(node.text))


def mermaid(tree: list[Node]) -> list[str]:
    lines = [f'    n{position}["{_label(plain(node))}"]' for position, node in enumerate(tree)]
    edges = [f"    n{parent} --> n{child}" for child, parent in enumerate(_parents(tree)) if parent is not None]
    return ["flowchart TD", *lines, *edges]


def _parents(tree: list[Node]) -> list[int | None]:
    return [
        next((earlier for earlier in reversed(range(position)) if tree[earlier].depth < node.depth), None)
        for position, node in enumerate(tree)
    ]


def _label(text: str) -> str:
    """Mermaid reads HTML and Markdown in a label, so every other sign becomes a numbered entity."""
    return "".join(sign if sign.isalnum() or sign in " .,/" else f"#{ord(sign)};" for sign in text)
