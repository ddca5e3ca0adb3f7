"""Named queries: the ``.rq`` files in this folder, and their catalogue."""
