"""The functions that a handler calls, and their syntax trees."""

from ....codebase.web.application import Application


class Sources:
    def __init__(self, application: Application) -> None:
        self.codebase = application.program
        self.meant, self.definition = application.handlers.named, application.trees.definition
