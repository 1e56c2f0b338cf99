"""Scheduled audits: a Prefect deployment for each schedule and repository."""
