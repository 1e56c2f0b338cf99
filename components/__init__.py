"""A coding assistant's agents, skills and commands: the delegation check and the advisor."""
