"""From entities to triples. Terms are plain strings in N-Triples syntax: objects cost five times more."""
