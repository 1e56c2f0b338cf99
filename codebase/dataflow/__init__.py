"""Following values through a repository's code, without running it.

One abstract interpreter serves every analysis. It walks the IR (`syntax/ir.py`), takes both sides of a branch and joins
them where they meet. What to follow and what to report is left to a policy.

Terms
-----
value      What is known of an expression at one point: its constant or fixed text, its fields, the function or class
           that it is, its chain and its taints (`values.Value`).
chain      How a value was obtained, with imports and variables resolved: after `db = sqlite3.connect(x)`, the chain of
           `db.cursor()` is `sqlite3.connect().cursor()`. Policies recognise libraries by it.
taint      A mark on data that came from one source. It has a `kind`, which the policy chooses, and its `steps` so far.
place      The source of a taint, and the keys that lead to one part of it.
hazard     What tainted data could do, such as `sql`. A taint's `safe` holds the hazards that are ruled out for it.
proofs     The hazards that a test rules out for each place, if it is true and if it is false. A branch adds them to
           the `checked` table of each side's state.
state      The variables on one path through a function, and what has been checked on that path (`frames.State`).
frame      A function, a class's body or a module while it is walked. It holds the current state (`frames.Frame`).
closure    A function, with the frame in which it was defined.
call site  A call, with the values of its receiver and its arguments (`policy.CallSite`).
policy     The hooks through which an analysis taints values, answers calls into libraries and records hits
           (`policy.Policy`).
hit        Something that a policy records, such as a taint that reaches a sink (`frames.Hit`).
summary    What a function returns, changes, checks and hits, worked out once with stand-ins for its caller's taints
           and applied at each call with arguments of the same form (`summaries.py`).
linker     Turns the resolver's answers into values. An imported name is only an `Elsewhere` until a call makes its
           file worth reading (`linking.py`).
gap        Code that was not followed because it passed a limit (`limits.py`). An agent lists it in its result.

An example
----------
    # views.py                              # store.py
    1  from flask import request            1  def find(db, name):
    2  from store import find               2      db.execute(f"SELECT * FROM users WHERE name = '{name}'")
    3  def search(db):
    4      name = request.args["name"]
    5      if name.isalnum():
    6          find(db, name)
    7      find(db, name)

`Interpreter.walk` runs the top level of `views.py`, which binds `request` and `find` to an `Elsewhere` each, and then
begins at `search` with a new frame.

Line 4: `request.args` has the chain `flask.request.args`. Security's policy knows it (`Policy.obtained`) and taints
the value. The item `name` inherits the taint.

Line 5: the policy answers `isalnum` (`Policy.known`) with a value whose proofs say "harmless if true". The state is
forked, and on line 6 `name` has no taint. The two states are merged after the branch. Only one had the check, so on
line 7 the taint is back.

Line 7: an argument is tainted, so the linker loads `store.py` and finds `find`. Its body is walked with a stand-in for
the taint. The stand-in is joined into a text (`Policy.placed`) that reaches `execute`, where the policy records a hit.
That hit is part of the summary of `find`. Applying the summary puts the real taint back, so `search` has a hit at
store.py:2 whose steps start at views.py:4. Another call with such a taint reuses the summary.

The files
---------
`interpreter.py` picks a step for each kind of node. The steps are in `variables`, `expressions`, `control` and
`definitions`; calls go on through `calls`, `signatures` and `bodies`. All of them see the interpreter as a
`walker.Walker`. `scalars`, `texts`, `containers` and `conditions` compute with values, and `naming` gives them the
qualified names that packs use. `cross_file.py` caches a result until a file that it read, or the resolver's answer to
one of its `questions`, has changed.
"""
