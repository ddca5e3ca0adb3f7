"""From descriptions to entities: which keys name one thing, and what is true of that thing."""
