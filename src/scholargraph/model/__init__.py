"""Plain values that every layer shares, and the rules for cleaning them."""
