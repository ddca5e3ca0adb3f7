"""Runs the flow from records to a published generation.

There is one path. A full build is an update to an empty index, so the two cannot disagree.
"""
