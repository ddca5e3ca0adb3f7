"""Four jobs that would grow faster than their input if they were done plainly, each at two sizes.

python benchmarks/growth.py
"""

import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from scholargraph import ScholarGraph

from awkward import collaboration, physics_papers
from generate import name_of
from measure import judge

RUNS = 3


def seconds(records, job=None):
    """The median time of a job on a store of these records, or else of loading them."""
    times = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as name, ScholarGraph(Path(name, "store"), workers=1) as graph:
            path = Path(name, "records.jsonl")
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
            started = time.perf_counter()
            graph.load(path)
            if job:
                started = time.perf_counter()
                job(graph)
            times.append(time.perf_counter() - started)
    return statistics.median(times)


def correcting(rows):
    def job(graph):
        path = graph.path.with_name("corrections.csv")
        lines = (f"set,10.5555/big,author.{n},A{6_000_000_000 + n}\n" for n in range(1, rows + 1))
        path.write_text("action,subject,field,value\n" + "".join(lines))
        graph.correct(path)

    return job


def namesakes(count):
    """Papers by "Y. Wang": a quarter by one prolific author, and the rest by others with five each."""
    rng = random.Random(1)
    for number in range(count):
        group = 0 if number % 4 == 0 else 1 + number // 7
        coauthors = [name_of("author", 10 * group + rng.randrange(6)) for _ in range(3)]
        yield {
            "DOI": f"10.5555/{number}",
            "source": "Crossref",
            "indexed": {"timestamp": 1},
            "type": "journal-article",
            "title": [name_of("concept", rng.randrange(500))],
            "container-title": [name_of("source", rng.randrange(20))],
            "author": [{"given": "Y.", "family": name.split()[-1]} for name in ("Wang", *coauthors)],
        }


def shifted(records):
    """With OpenAlex's list out of step, so that positions do not help."""
    records[1]["authorships"].pop(0)
    return records


def compare(name, small, large, at_most):
    return judge(f"{name} ({small:.2f} s and {large:.2f} s)", large / small, at_most=at_most)


if __name__ == "__main__":
    met = [
        compare(
            "link, 1,000 to 4,000 look-alike titles",
            *(seconds(physics_papers(count), ScholarGraph.link) for count in (1000, 4000)),
            at_most=5,
        ),
        compare(
            "link --with people, 2,000 to 8,000 papers under one name",
            *(
                seconds(list(namesakes(count)), lambda graph: graph.link(join="people"))
                for count in (2000, 8000)
            ),
            at_most=5,
        ),
        compare(
            "correct, 4 to 40 rows on a work with 5,000 authors",
            *(seconds(collaboration(5000), correcting(rows)) for rows in (4, 40)),
            at_most=1.5,
        ),
        compare(
            "load, 1,250 to 5,000 authors with ten surnames",
            *(seconds(shifted(collaboration(count))) for count in (1250, 5000)),
            at_most=5,
        ),
    ]
    sys.exit(not all(met))
