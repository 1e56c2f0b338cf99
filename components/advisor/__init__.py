"""The component advisor: what a user repeats, and the skill, command or subagent that would spare them it."""
