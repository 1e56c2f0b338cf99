"""The agents, the check of their evidence, and their consensus. Plain functions that know no engine."""
