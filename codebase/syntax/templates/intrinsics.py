"""The names that stand in the IR for what only a template can do."""

# Output that the engine escapes, and output that it does not.
PRINT, PRINT_RAW = "_print", "_print_raw"
# A keyword argument of either: the output begins the address of a link, and so chooses its scheme.
LINK = "link"
# Renders the template that its first argument names. The other arguments add variables. Extending is including too.
INCLUDE = "_include"
# An argument of INCLUDE: the other template sees none of this one's variables.
ONLY = "only"
# Gives the macros of the template that its first argument names.
IMPORT = "_import"
# Prefixes. A filter is a method of the value that it is applied to, and a custom tag is a function.
FILTER, TAG = "_filter_", "_tag_"
# The condition of a block whose output is cached.
CACHE_MISS = "_cache_miss"
