import shutil

import pytest
from browsing import browser, page  # noqa: F401

from support import HEAD, Scratch, Server
from world import iri

ONTOLOGY = f"""{HEAD}
:Flagship rdfs:label "Flagship paper" .
[ owl:onProperty kg:oaStatus ; owl:hasValue "gold" ] rdfs:subClassOf :Flagship .
<{iri("d")}> :led <{iri("L")}> . :led rdfs:subPropertyOf kg:institution .
"""


@pytest.fixture(scope="session")
def site(world):
    with Server(world.path) as running:
        yield running


@pytest.fixture(scope="session")
def full_site(staffed, tmp_path_factory):
    """The world with its staff table, and with inferences: a is a flagship, and d is at L."""
    with Scratch(shutil.copytree(staffed.path, tmp_path_factory.mktemp("full") / "store")) as graph:
        graph.load(graph.file(ONTOLOGY, "own.ttl"))
        graph.reason()
    with Server(graph.path) as running:
        yield running
