"""Joining the organisations, venues, works and people that no identifier joins."""
