"""Changing a store. A full build is an update to an empty index, so the two cannot disagree."""
