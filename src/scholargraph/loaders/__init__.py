"""From files to records, and from one record to descriptions."""
