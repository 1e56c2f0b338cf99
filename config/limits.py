"""Limits on what hybridflow takes in."""

MAX_PROMPT_CHARACTERS = 2_000_000
MAX_PROMPT_BYTES = 4 * MAX_PROMPT_CHARACTERS + 8
MAX_FILE_BYTES = 2_000_000
MAX_FILES = 200_000
MAX_QUOTE_CHARACTERS = 160
MAX_ROUNDS = 3
AUDIT_AGENT_SECONDS = 1800
HOOK_SECONDS = 3
FETCH_SECONDS = 1800
HISTORY_COMMITS = 10_000
RECENT_COMMITS = 3
# A commit that touches more files than this is a sweep, and says nothing about what belongs together.
HISTORY_FILES_PER_COMMIT = 20
# With Python's default of 700, the garbage collector goes through the same live objects again and again.
OBJECTS_PER_COLLECTION = 100_000
