"""Prefect tasks. They are thin: the work is done by the layers below."""
