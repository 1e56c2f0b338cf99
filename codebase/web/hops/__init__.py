"""How control passes through a program, also where no call shows it. Start at `graph.py`.

A *unit* is a stretch of code that runs as one: a function, a handler that is written in place, the top of a file, or a
template. A *hop* leads from a line of one unit to another unit. Most hops are calls. The others cross a gap:

    api.post(`/orders/${id}/pay`)            a request, to the handler of `POST /orders/{id}/pay`
    events.emit("paid", order)               a message, to whatever listens for the *key* `paid`
    dispatch(new SendReceipt($order))        a job, to `SendReceipt.handle`

An *entry* is a unit that the outside world starts, and an *effect* is a call by which a unit leaves the program.
`vocabulary.py` gathers from the packs the names by which libraries do all this.
"""
