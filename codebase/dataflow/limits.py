"""What keeps the analysis bounded. All are counts, so that a result does not depend on the machine."""

# Calls that are followed from the function at which the analysis began, and those of them that carry no taint.
MAX_DEPTH = 12
MAX_IDLE_DEPTH = 2
# How far a taint is followed once it is in doubt, and how often one function is entered from within itself.
MAX_DOUBTED_DEPTH = 3
MAX_RECURSION = 2
# How deep a call is still followed when no value shows its function, and the resolver has to be asked.
MAX_RESOLVING_DEPTH = 7
# A step is about one node of the IR.
STEPS_PER_FUNCTION = 400_000
STEPS_PER_FILE = 2_000_000
# What one call may cost with all that it leads to, and what it may cost once a file's calls have cost this much
# or one of them has had no end.
STEPS_PER_CALL = 12_000
STEPS_IN_CALLS, STEPS_PER_LATE_CALL = 50_000, 600
# A function that has cost this much is no longer summarised for each new constant that it is given.
COSTLY_STEPS = 3_000
# Copying and merging a state costs one step for this many variables.
VARIABLES_PER_STEP = 40
