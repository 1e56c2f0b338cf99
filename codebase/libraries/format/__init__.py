"""What a pack may say. `pack.py` has the whole, and each of its sections has a module. None of this reads any code."""
