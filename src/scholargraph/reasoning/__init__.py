"""OWL 2 RL for instance data: an ontology becomes rules, which Oxigraph runs to a fixpoint."""
