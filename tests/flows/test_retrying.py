import asyncio
import socket

import pytest

from hybridflow.flows.engine import process
from hybridflow.flows.engine.retrying import retrying


def request(statuses):
    """Return the bodies that the application read, and what the client got."""
    statuses, bodies, sent = iter(statuses), [], []
    incoming = [{"body": b"first ", "more_body": True}, {"body": b"second"}]

    async def app(scope, receive, send):
        assert "route" not in scope
        scope["route"], status = "found", next(statuses)
        bodies.append((await receive())["body"] + (await receive())["body"])
        await send({"type": "http.response.start", "status": status})
        await send({"type": "http.response.body", "body": status})
        if status >= 500:
            raise OSError(status)

    async def receive():
        return incoming.pop(0)

    async def send(message):
        sent.append(message.get("status") or message["body"])

    try:
        asyncio.run(retrying(app)({"type": "http"}, receive, send))
    except OSError as error:
        sent.append(f"raised {error}")
    return bodies, sent


@pytest.mark.parametrize(
    ("statuses", "tries", "sent"),
    [
        ([201], 1, [201, 201]),
        ([503, 503, 201], 3, [201, 201]),
        ([503, 500, 201], 2, [500, 500, "raised 500"]),
        ([503] * 20, 7, [503, 503, "raised 503"]),
    ],
)
def test_a_request_that_meets_a_busy_database_is_tried_again_whole(statuses, tries, sent):
    assert request(statuses) == ([b"first second"] * tries, sent)


def test_the_engine_sends_small_replies_without_delay():
    async def option_of_a_connection():
        accepted = asyncio.Queue()
        async with await asyncio.start_server(
            lambda _, writer: accepted.put_nowait(writer), sock=process._bind(0)
        ) as s:
            with socket.create_connection(s.sockets[0].getsockname()):
                writer = await accepted.get()
                option = writer.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
                writer.close()
        return option

    assert asyncio.run(option_of_a_connection())
