"""Pages for people. Text from records is escaped, and only http and https addresses become links."""
