"""A project's record, which most subjects read. Changing one is in `project_admin`, above those subjects."""
