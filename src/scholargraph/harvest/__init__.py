"""Fetching records from Crossref, OpenAlex and ROR into the archive."""
