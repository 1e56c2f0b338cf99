"""Which packages a text names."""

import json

import pytest

from hybridflow.codebase.libraries.pins import named_pins

PACKAGES = ("next", "diff", "tailwindcss", "@nestjs/core", "@types/node", "socket.io", "passport-user")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("show a diff on the next page", []),
        ("update user settings", []),
        ("bump diff", ["diff"]),
        ("Next 15", ["next"]),
        ("the next major of Socket.IO", ["socket.io"]),
        ("tailwind v4", ["tailwindcss"]),
        ("move to NestJS 11", ["@nestjs/core"]),
        ("socket.io instead of Next", ["next", "socket.io"]),
        ("replace polka with tailwindcss", []),
        ("Node 22", ["node"]),
    ],
)
def test_a_word_is_a_package_only_where_it_is_written_as_one(make_repo, text, names):
    manifest = {"engines": {"node": ">=18"}, "dependencies": dict.fromkeys(PACKAGES, "1.0.0")}
    codebase = make_repo({"package.json": json.dumps(manifest, indent=1)}).codebase()
    assert [pin.name for pin in named_pins(text, codebase)] == names
