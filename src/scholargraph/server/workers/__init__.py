"""The server's pool of query workers."""
