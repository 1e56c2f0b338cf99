"""Following rows from their query to the places where each one of them runs another."""
