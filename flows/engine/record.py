"""The record of an answer that needed no flow, as it waits in a file to be sent."""

from datetime import datetime

from ...agents.core.results import Brief
from ...routing.router import Document


class AnswerRecord(Document):
    id: str
    at: datetime
    flow: str
    name: str
    state: str
    tags: list[str]
    parameters: dict[str, str]
    brief: Brief
