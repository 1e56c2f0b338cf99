"""Recognising the baselines and reports that hybridflow wrote, whatever their files are called."""

import re

_EDGE_CHARACTERS = 4000
_OPENINGS = re.compile(
    r"""\s*(?:
      \{\s*"schema":\s*\d+,\s*"kind":\s*"hybridflow-baseline"
    | \{\s*"\$schema":[^{]*\{\s*"tool":\s*\{\s*"driver":\s*\{\s*"name":\s*"hybridflow"
    )""",
    re.VERBOSE,
)
_AUDIT_OR_BRIEF = re.compile(r'\s*\{\s*"schema":\s*\d+,\s*"(?:repository|prompt)":')
_SHARED_FIELDS = ('"complete":', '"run_url":', '"agents":', '"findings":')
_PAGE = re.compile(r"\s*<!doctype html>", re.IGNORECASE)
_PAGE_HEADER = '<div class="quiet">hybridflow audit of '
# How a brief and an audit end in Markdown.
_FOOTER = re.compile(
    r"\b(?:Simple|Moderate|Complex|Research) path, score -?\d"
    r"|\. (?:No agent|Security|Performance|Pattern)[\w, ]* read [\d,]+ files?[.,]"
)


def is_own_report(text: str) -> bool:
    """A page that only quotes a report is none, so each form has to begin as it was written."""
    head = text[:_EDGE_CHARACTERS]
    if head.startswith("**"):
        _, rule, footer = text[-_EDGE_CHARACTERS:].rpartition("\n---\n")
        return bool(rule) and "```" not in footer and _FOOTER.search(footer) is not None
    if _AUDIT_OR_BRIEF.match(head):
        return all(field in text for field in _SHARED_FIELDS)
    return _OPENINGS.match(head) is not None or (_PAGE.match(head) is not None and _PAGE_HEADER in text)
