"""Compiling a query's algebra to SQL over the columns. What it cannot answer exactly, it declines."""
