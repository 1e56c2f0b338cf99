"""Finding N+1 queries, by following rows from their query to the places where each of them runs another.

    posts = Post.objects.select_related("team")     `posts` is marked as ROWS of Post, with `team` loaded eagerly
    for post in posts:                              `post` is a ROW that this loop hands out
        post.team                                   a "served" access, which costs nothing
        post.author                                 a "lazy" access: one query for each row

`policy` is what the interpreter runs. It asks `origins` where rows come from, and hands a query's methods to `queries`,
the attributes of a row to `members`, and what frameworks do with rows to `templates`, `serialisers`, `views` and
`tables`. They record each access with `tracker`. `tracing` runs all that over the files. `findings` makes a finding of
each relation that a query's rows load, and `advice` writes the code that mends it.
"""
