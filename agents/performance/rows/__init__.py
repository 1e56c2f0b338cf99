"""Finding N+1 queries, by following rows from their query to the places where each of them runs another.

    posts = Post.objects.select_related("team")     `posts` is marked as ROWS of Post, with `team` loaded eagerly
    for post in posts:                              `post` is a ROW that this loop hands out
        post.team                                   a "served" access, which costs nothing
        post.author                                 a "lazy" access: one query for each row

`policy` is what the interpreter runs. It hands queries to `queries`, the attributes of a row to `members`, and what
frameworks do with rows to `templates` and `serialisers`. They record each access with `tracker`. `tracing` runs all
that over the files, and `findings` groups the accesses by query.
"""
