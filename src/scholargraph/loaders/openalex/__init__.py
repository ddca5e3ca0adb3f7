"""OpenAlex records of every kind, in the shapes that they have had since 2022."""
