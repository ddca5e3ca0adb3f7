"""The values that every layer shares: keys, descriptions, claims, matches and findings."""
