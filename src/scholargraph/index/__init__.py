"""The index, which lets an update cost only what changed. All SQL on it is in this package."""
