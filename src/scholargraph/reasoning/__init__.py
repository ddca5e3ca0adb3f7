"""OWL 2 RL for instance data: an ontology becomes rules, which run as SQL on the columns to a fixpoint."""
