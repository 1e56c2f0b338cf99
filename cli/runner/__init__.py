"""The runner: a resident process that has imported everything, and holds what is known of recent repositories' files.

One command goes like this:

1. `client` connects to the socket that `address` names. The runner, in `listening`, forks a copy that says READY.
2. The client sends its arguments, folder and variables, and its three standard streams.
3. `serving` takes those over and runs the command as the client would have, so nothing else has to know of a runner.
4. The copy sends the exit status. It also tells the runner which results it had to load, for that to hold next time.

Each request has a process of its own, so none sees another's settings or waits for it. Where forking is not safe, the
runner serves one request at a time itself. Whenever there is no answer, the client runs the command on its own.
"""
