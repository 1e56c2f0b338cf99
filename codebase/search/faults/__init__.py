"""What a report of a fault says about code: its errors, the state that a line touches, and the words of functions."""
