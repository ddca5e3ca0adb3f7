"""Random queries on random graphs give the same multiset of terms by every route.

`PYTHONPATH=tests python tests/compiler/test_engines_agree.py FIRST LAST` asks 200 queries for each seed.
"""

import sys
import tempfile
from collections import Counter
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from pathlib import Path
from random import Random

import pytest
from both_engines import Declined, Engines, comparable
from random_sparql import IRIS, LATER_IRIS, Queries, random_quads


def compare(engines, query, is_ordered):
    """Return what became of a query, or fail."""
    try:
        ours = engines.ask(query, "columns")
    except SyntaxError:
        return "invalid"
    except Declined as declined:
        if "no order among them" not in str(declined):  # for then Oxigraph's sort is arbitrary, or aborts
            assert comparable(engines.reordered(query)) == comparable(engines.repaired(query)), query
        return "declined"
    wanted = comparable(reference := engines.repaired(query), in_order=is_ordered)
    assert comparable(ours, in_order=is_ordered) == wanted, query
    assert comparable(engines.reordered(query), in_order=is_ordered) == wanted, query
    return "rows" if isinstance(reference, tuple) and reference[1] else "other"


def try_seed(seed, folder, queries):
    """Ask queries of a new graph, and as many again after one or two updates."""
    random = Random(seed)
    with Engines(folder, random_quads(random, random.choice([25, 50, 80]))) as engines:
        outcomes = Counter(compare(engines, *Queries(random).query()) for _ in range(queries // 2))
        for _ in range(random.choice([1, 2])):
            removed = random.sample(sorted(engines.store, key=str), 8)
            engines.change(random_quads(random, 10, IRIS + LATER_IRIS), removed)
        return outcomes + Counter(compare(engines, *Queries(random).query()) for _ in range(queries // 2))


@pytest.mark.parametrize(
    "seeds", [range(2), pytest.param(range(2, 10), marks=pytest.mark.slow)], ids=["short", "long"]
)
def test_the_engines_agree(seeds, tmp_path_factory):
    outcomes = sum((try_seed(seed, tmp_path_factory.mktemp("graph"), 120) for seed in seeds), Counter())
    # Agreement on empty answers proves little. One graph may be sparse, so the shares are over them all.
    assert outcomes["rows"] > 0.4 * outcomes.total()
    assert outcomes["declined"] + outcomes["invalid"] < outcomes.total() / 8


def try_seed_apart(seed):
    """Ask in a process of its own, since Oxigraph aborts on some sorts of mixed terms."""
    with tempfile.TemporaryDirectory() as name, ProcessPoolExecutor(1) as pool:
        try:
            return pool.submit(try_seed, seed, Path(name), 200).result()
        except AssertionError as error:
            print(f"Seed {seed}: {error}", flush=True)
            return Counter({"seeds that failed": 1})
        except BrokenProcessPool:
            print(f"Seed {seed} aborted", flush=True)
            return Counter({"seeds that aborted": 1})


if __name__ == "__main__":
    total = sum(map(try_seed_apart, range(int(sys.argv[1]), int(sys.argv[2]) + 1)), Counter())
    print(dict(total))
    sys.exit(bool(total["seeds that failed"]))
