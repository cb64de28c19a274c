"""Creating, changing, renaming, deleting and counting projects, which reaches into missions, the brain and pokes."""
