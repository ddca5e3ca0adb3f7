"""An entry of a bibliography or a database, whatever its format, and how it becomes a work."""
