"""`hook`. Claude Code erases the user's prompt when a hook exits 2, so nothing here may fail or wait."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any, cast

from ...cache.git import find_root
from ...config.limits import HOOK_SECONDS, MAX_PROMPT_CHARACTERS
from ...config.prompts import clean_prompt, is_from_a_machine
from ...config.text import decode
from .call import Call

# JSON may spell a character with twelve bytes.
_MOST_BYTES = 12 * MAX_PROMPT_CHARACTERS


def hook() -> None:
    """Add the route and the likely files to an assistant's prompt. `init` sets this up; it reads JSON and exits 0."""
    main([])


def main(arguments: list[str]) -> None:
    """Ends the process: when the work is done, or when its time is up."""
    call, ending = Call(), threading.Lock()

    def end(*, is_late: bool) -> None:
        try:
            ending.acquire()
            if call.context:
                output = {"hookEventName": "UserPromptSubmit", "additionalContext": call.context}
                print(json.dumps({"hookSpecificOutput": output}), flush=True)
            if call.root and (call.is_cold or is_late):
                _warm_up(call.root)
        finally:
            os._exit(0)

    try:
        threading.Timer(HOOK_SECONDS, end, kwargs={"is_late": True}).start()
        _work(call, arguments)
    except Exception as error:
        # With exit status 0, this goes to the assistant's debug log only.
        print(f"hybridflow hook: {str(error)!a:.500}", file=sys.stderr, flush=True)
    finally:
        end(is_late=False)


def _work(call: Call, arguments: list[str]) -> None:
    if sys.stdin.isatty():
        raise ValueError("This command is for a coding assistant, and reads JSON. Run `hybridflow init`.")
    given = cast(dict[str, Any], json.loads(decode(sys.stdin.buffer.read(_MOST_BYTES)) or ""))
    call.prompt, call.session = clean_prompt(given["prompt"]), str(given.get("session_id", ""))[:100]
    if given.get("hook_event_name", "UserPromptSubmit") != "UserPromptSubmit" or is_from_a_machine(call.prompt):
        return
    named = arguments[arguments.index("--repo") + 1 :][:1] if "--repo" in arguments else []
    repo = Path(named[0]).absolute() if named else None
    os.chdir(given.get("cwd") or ".")
    root = find_root(repo)
    # Outside a project the folder may be a whole home, which nobody asked to have indexed.
    if not (repo or any((root / name).exists() for name in (".git", ".hybridflow.toml"))):
        return
    call.root = root
    from .context import gather

    gather(call, root)


def _warm_up(root: Path) -> None:
    subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.warming", str(root)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
