"""Prefect's server as a company may run it: behind TLS, with CSRF protection, a header to show and a rate limit."""

import socket
import sys
from itertools import count

import uvicorn
from prefect.server.api.server import create_app
from starlette.responses import Response

descriptor, certificate, key = sys.argv[1:]
app, requests = create_app(final=True), count()


async def guarded(scope, receive, send):
    if scope["type"] == "http" and (b"x-team", b"blue") not in scope["headers"]:
        return await Response(status_code=403)(scope, receive, send)
    if scope["type"] == "http" and next(requests) % 3 == 1:
        return await Response(status_code=429, headers={"Retry-After": "0"})(scope, receive, send)
    return await app(scope, receive, send)


config = uvicorn.Config(guarded, log_level="error", ssl_certfile=certificate, ssl_keyfile=key)
uvicorn.Server(config).run(sockets=[socket.socket(fileno=int(descriptor))])
