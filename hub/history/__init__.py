"""Copying missions to the history database, letting them leave Redis, the audit, and the figures of past work."""
