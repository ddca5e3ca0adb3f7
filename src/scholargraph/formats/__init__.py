"""Reading file formats: compression, containers, text, JSON, tables and RDF. Nothing here knows a source."""
