"""The archive: every record as it came. It is the one part of a store that cannot be rebuilt."""
