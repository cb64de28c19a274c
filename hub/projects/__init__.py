"""A project's record, which most subjects read. `project_admin`, in a layer above them, changes projects."""
