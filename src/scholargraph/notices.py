"""Telling the user about something that no report carries, such as a repair in the middle of a query."""


def warn(message: str) -> None:
    """Log a warning, which Python prints on standard error unless the program has arranged otherwise."""
    import logging  # slow to import, and most commands have nothing to say

    logging.getLogger("scholargraph").warning("Note: %s", message)
