"""What a reader sees of a store: one generation, with the index as it was when that was published."""
