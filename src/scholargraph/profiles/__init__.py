"""The graph in other communities' models. Each is a folder of CONSTRUCT queries."""
