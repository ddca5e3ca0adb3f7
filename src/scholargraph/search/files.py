"""The names of a generation's search files.

The base is shared with later generations. Since it never changes, what has been added to it and
removed from it is in two small files beside it, which are absent after a build.
"""

SEARCH_FILE, ADDED_FILE, REMOVED_FILE = "search.sqlite", "search-added.sqlite", "search-removed.sqlite"
SEARCH_FILES = (SEARCH_FILE, ADDED_FILE, REMOVED_FILE)
