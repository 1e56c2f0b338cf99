"""How much a caller has to be in order to reach some code: anyone, a user, one with a permission, or an administrator.

`Guards` says which guards a route has. This says how high they stand, and reads the tests that have no guard's name.

- A *level* is one of those four, and a *demand* is a level together with the line that asks for it.
- A *reading* is what one function demands: of those whom it lets through, and on each of its lines.
- A *clearance* is the same for an entry point, with all that stands in front of it.

    @app.post("/users/<id>")
    @login_required                        # demands a user
    def edit(id):
        if current_user.is_admin:          # asks for an administrator, and refuses nobody
            user.role = request.form["role"]
        user.save()

The clearance's `least` is a user, since that much is sure. Its `most` is an administrator, since that is asked
somewhere. The line that sets the role demands an administrator.

`words` has the vocabulary, `questions` weighs one test, `reading` one function, and `table` an entry point.
`ineffective` finds checks that stop nobody.
"""

from .table import Clearance, Clearances
from .words import NO_DEMAND, Demand, Level, highest

__all__ = ["NO_DEMAND", "Clearance", "Clearances", "Demand", "Level", "highest"]
