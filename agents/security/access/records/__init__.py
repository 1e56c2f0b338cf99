"""Which records each handler reaches by what its caller sends, and what ties each of them to that caller.

- A *key* is a value that the caller chooses, by its name in the request.
- A value's *origins* are the keys that it is or by which it was found, and the caller if it was found through them.
- A *use* is a lookup or a change by a key, or a key that is stored as a reference.
- A *tie* is a place where origins are held against one another, so that trust in one extends to the others.
- An *access* is all that one handler does with one key, together with the tie that leads to the caller, if any does.

    def rename(request, project_id, task_id):
        project = Project.get(id=project_id)       # a use of `project`
        if project.owner != request.user:          # a tie of `project` and the caller
            raise Forbidden
        task = Task.get(id=task_id)                # a use of `task`, which nothing ties to either
        task.name = request.form["name"]           # and which changes the record

`entries` sets out from a handler and from what stands in front of it. `walking` follows values through statements,
and `calls` into the project's functions. `inputs`, `queries` and `opaque` read all other calls, and `views` the lookups
that a framework makes from declarations. They leave `events`, from which `accesses` works out what is tied. `grounds`
says where a tie should have been.

The data flow's interpreter is not used: its summaries keep what happens to each argument alone, and a tie is what
happens to two of them together. Here a function is walked again for each different set of arguments.
"""
