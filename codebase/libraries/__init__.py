"""What is known about frameworks and libraries."""
