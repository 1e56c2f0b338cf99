"""The runner's process. It takes its lock before it imports much, since several clients may start one at once."""

import sys

from ...codebase.processes import prepare_interpreter
from ...config.guard import guarded
from ...config.home import Home
from .address import Address


def main(name: str) -> None:
    address = Address(Home.locate().engine)
    address.name = name
    if (lock := address.claim()) is not None:
        prepare_interpreter()
        from .listening import Runner

        Runner(address, lock).listen()


if __name__ == "__main__":
    sys.exit(guarded(lambda: main(sys.argv[1])))
