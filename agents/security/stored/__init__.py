"""Stored data: what one request writes to a field, and other code reads as HTML, a template, a URL, a path or SQL.

No path through the code joins the two halves, so each is followed by itself, and they are matched by the field.

Terms
-----
write      Request input that is put in a field, with its trace and the hazards that were ruled out on the way. A write
           to `ANY` field hands over all that was sent.
reading    A field that is read and reaches a sink, with its trace.
owner      The record that has the field: a class where the resolver knows one, and the names that the code gives it.
carrier    An owner that is no row, but keeps text between requests all the same: a flash message or a signed token.
defence    Code that cleans or validates a field by its name, such as a model's hook or a table of rules.
probe      A taint on a parameter. If it reaches a sink, the function is a *passer*, and its callers are walked too.

An example
----------
    # views.py                                  # templates/team.html
    1  def rename(request, key):                1  {% for team in teams %}
    2      team = Team.objects.get(pk=key)      2    <h2>{{ team.motto|safe }}</h2>
    3      team.motto = request.POST["motto"]   3  {% endfor %}
    4      team.save()

1. While Security follows input as it always does, `writes` notes that line 3 puts input in `motto` of `team`. `forms`
   adds the writes that a library makes for a declared form.
2. `table` finds that `team` is a `Team`, whose `motto` is declared as free text.
3. `starts` picks the functions and templates in which a written field may reach a sink. `policy` taints each read of
   such a field there, and finds the reading on line 2 of the template.
4. `matching` takes the template's `team` for a `Team` by its name, sees no defence, and joins the two traces.
"""
