from functools import wraps

from flask import abort, request

from shop.db import connect


def auth_required(view):
    @wraps(view)
    def checked(*args, **kwargs):
        key = request.headers.get("X-Api-Key")
        if not connect().execute("SELECT 1 FROM api_keys WHERE key = ?", (key,)).fetchone():
            abort(401)
        return view(*args, **kwargs)

    return checked
