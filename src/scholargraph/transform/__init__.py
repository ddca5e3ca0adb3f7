"""The pure steps from records to triples, which `update` and `cluster` both run."""
