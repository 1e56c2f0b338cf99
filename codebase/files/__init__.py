"""What a file is for, its text and the secrets in it."""
