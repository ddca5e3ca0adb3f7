"""The rules for things that are the same: by the user's word, or as an entity and its alias."""

from pyoxigraph import Variable

from scholargraph.rdf.namespaces import named
from scholargraph.reasoning.rules import EQUAL, HAS_ALIAS, SAME_AS, STATED_SAME, Rule, X, Y, Z

P = Variable("p")
HIDDEN_PROPERTIES = (EQUAL, STATED_SAME, HAS_ALIAS)
_OF_NAMES = (SAME_AS, named("owl:differentFrom"), *HIDDEN_PROPERTIES)
_TRANSITIVE = "Being the same is transitive"
_REPLACEMENT = "Things that are the same have the same properties"
_OF_ALIAS = "What is said of an alias is said of its entity"

WITHIN_GROUPS = (
    Rule((Y, EQUAL, X), ((X, EQUAL, Y),), "Being the same is symmetric"),
    Rule((X, EQUAL, Z), ((X, EQUAL, Y), (Y, EQUAL, Z)), _TRANSITIVE, (X, Z)),
    Rule((Y, P, Z), ((X, EQUAL, Y), (X, P, Z)), _REPLACEMENT, but=HIDDEN_PROPERTIES),
    Rule((Z, P, Y), ((X, EQUAL, Y), (Z, P, X)), _REPLACEMENT, but=HIDDEN_PROPERTIES),
    Rule((Z, Y, P), ((X, EQUAL, Y), (Z, X, P)), _REPLACEMENT),
)
"""The rules among equal things. As joins they would take cubic time, so a full run handles whole groups."""

OF_ALIASES = (
    Rule((X, P, Z), ((X, HAS_ALIAS, Y), (Y, P, Z)), _OF_ALIAS, but=_OF_NAMES),
    Rule((Z, P, X), ((X, HAS_ALIAS, Y), (Z, P, Y)), _OF_ALIAS, but=_OF_NAMES),
)

RULES = (
    Rule((X, EQUAL, Y), ((X, STATED_SAME, Y),), "owl:sameAs"),
    Rule((X, EQUAL, Z), ((X, EQUAL, Y), (Z, HAS_ALIAS, Y)), _TRANSITIVE, (X, Z)),
    Rule((X, SAME_AS, Y), ((X, EQUAL, Y),), "owl:sameAs", (X, Y)),
    *WITHIN_GROUPS,
    *OF_ALIASES,
)
