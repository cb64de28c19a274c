"""Alembic's folder: the steps that make and change the history database's tables."""
