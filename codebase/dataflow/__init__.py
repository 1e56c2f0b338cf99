"""Following values through a repository's code, without running it.

The interpreter walks the form of each function with abstract values. A call to one of the repository's functions is
answered by a summary of that function. What marks a value, and what must not happen to it, is left to a `Policy`.
"""
