"""A loopback server that speaks both providers' protocols. A test scripts what the model says."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

KEY = "made-up-key-0123456789"
# A form is known by its fields, and filled with nothing unless a test says otherwise.
FORMS = {
    "Ranking": {"notes", "files"},
    "Notes": {"notes"},
    "Weighing": {"notes", "choices", "steps"},
    "Examination": {"verdicts", "findings"},
    "Verdicts": {"verdicts"},
    "Choice": {"choice", "why"},
    "Answer": {"sentences"},
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_anthropic = "/messages" in self.path
        wanted = body.get("output_config", {}).get("format") or body.get("response_format", {}).get("json_schema") or {}
        fields = set(wanted.get("schema", {}).get("properties", ()))
        call = SimpleNamespace(
            form=next((name for name, own in FORMS.items() if own == fields), ""),
            text=json.dumps(body["messages"], ensure_ascii=False),
            turn=sum(each["role"] == "assistant" for each in body["messages"]),
            model=body["model"],
            headers={name.lower(): value for name, value in self.headers.items()},
        )
        self.server.calls.append(call)
        reply = self.server.script(call)
        if isinstance(reply, tuple):
            status, kind, message, headers = reply
            return self.answer(
                status, {"type": "error", "error": {"type": kind, "code": kind, "message": message}}, headers
            )
        if reply is None or isinstance(reply, dict):
            reply = json.dumps({name: [] for name in fields} | (reply or {})) if fields else "Done."
        return self.answer(200, (anthropic if is_anthropic else openai)(body["model"], reply), {})

    def answer(self, status, document, headers):
        data = json.dumps(document).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def anthropic(model, reply):
    """A list is of tool calls, each a name and its arguments."""
    if isinstance(reply, list):
        content = [
            {"type": "tool_use", "id": f"t{at}", "name": name, "input": given} for at, (name, given) in enumerate(reply)
        ]
    else:
        content = [{"type": "text", "text": reply}]
    ending = "tool_use" if isinstance(reply, list) else "end_turn"
    usage = {"input_tokens": 1000, "output_tokens": 100}
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": ending,
        "usage": usage,
    }


def openai(model, reply):
    if isinstance(reply, list):
        functions = ({"name": name, "arguments": json.dumps(given)} for name, given in reply)
        message = {
            "tool_calls": [{"id": f"t{at}", "type": "function", "function": f} for at, f in enumerate(functions)]
        }
    else:
        message = {"content": reply}
    choice = {
        "index": 0,
        "message": {"role": "assistant", **message},
        "finish_reason": "tool_calls" if isinstance(reply, list) else "stop",
    }
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
    return {"id": "m", "object": "chat.completion", "created": 1, "model": model, "choices": [choice], "usage": usage}


@pytest.fixture
def model(monkeypatch):
    host = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    host.calls, host.script, host.key, host.release = [], lambda call: None, KEY, threading.Event()
    host.handle_error = lambda *_: None
    threading.Thread(target=host.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
    monkeypatch.setenv("HYBRIDFLOW_MODEL_URL", f"http://127.0.0.1:{host.server_port}/v1")
    monkeypatch.setenv("HYBRIDFLOW_MODEL_KEY", KEY)
    yield host
    host.release.set()
    host.shutdown()
    host.server_close()


@pytest.fixture(params=["anthropic", "openai:local"])
def provider(request):
    return request.param
