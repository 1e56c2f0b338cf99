"""A request that met a busy database is tried again inside the engine.

SQLite refuses a transaction at once when it has read and then wants to write after another has. Prefect answers 503,
and its client sends the request again two seconds later. The database is free long before that.
"""

import asyncio
from collections.abc import Awaitable, Callable, MutableMapping
from http import HTTPStatus
from typing import Any

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def retrying(app: Application) -> Application:
    """After the last pause, the client gets whatever the answer is."""

    async def serve(scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        received: list[Message] = []
        for pause in _PAUSES:
            if await _is_answered(app, dict(scope), _replaying(received, receive), send):
                return None
            await asyncio.sleep(pause)
        return await app(scope, _replaying(received, receive), send)

    return serve


def _replaying(received: list[Message], receive: Receive) -> Receive:
    earlier = list(received)

    async def replay() -> Message:
        if earlier:
            return earlier.pop(0)
        received.append(message := await receive())
        return message

    return replay


async def _is_answered(app: Application, scope: Message, receive: Receive, send: Send) -> bool:
    is_busy = False

    async def send_unless_busy(message: Message) -> None:
        nonlocal is_busy
        is_busy = is_busy or message.get("status") == HTTPStatus.SERVICE_UNAVAILABLE
        if not is_busy:
            await send(message)

    try:
        await app(scope, receive, send_unless_busy)
    except Exception:
        # The application raises the database's error after it has answered.
        if not is_busy:
            raise
    return not is_busy
