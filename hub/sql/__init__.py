"""The history database: its connection, its tables, and what Redis keeps about the copy."""
