"""The local Prefect server, and the way to whichever server is in use."""
