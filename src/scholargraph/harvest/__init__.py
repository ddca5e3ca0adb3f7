"""Fetching records from OpenAlex, Crossref, DataCite and ROR into the archive."""
