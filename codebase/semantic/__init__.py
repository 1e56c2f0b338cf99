"""What names mean: modules, scopes, types, the class hierarchy and the calls between functions."""
