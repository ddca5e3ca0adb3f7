"""The two engines beside each other, and the pages beside the last release.

    python benchmarks/engines.py [ordinary|untuned|choice|pages|works_page] [WORKS]

Each query goes over HTTP with the cache off. A page is asked for once, of a server that has just started.
"""

import html
import re
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, median

import httpx

from scholargraph import ScholarGraph

from measure import DATA, generated_store, judge, released_source, released_store, served, timed
from questions import ask, commonest, comparable, named_questions, ordinary_queries, uncached
from untuned import UNTUNED

TIMEOUT = 30  # the server's default, in seconds
PATIENCE = 10  # seconds for an untuned query on Oxigraph, which is then counted as its time


def over_the_better(client, endpoint, text, auto, oxigraph):
    """How far `auto` is from 1.5 times the better engine's time and 20 ms. Up to 1 is within it."""
    try:
        columns = ask(client, endpoint, text, patience=TIMEOUT, engine="columns").seconds
    except httpx.HTTPStatusError:
        columns = TIMEOUT
    return auto / (1.5 * min(columns, oxigraph) + 0.02)


def ordinary(scratch, works):
    if not (DATA / "queries").is_dir():
        sys.exit("This needs the real corpus and the ordinary queries: set SCHOLARGRAPH_TEST_DATA")
    timed("load", DATA / "corpus", "--store", scratch / "corpus")
    met = []
    for store, is_generated in ((scratch / "corpus", False), (generated_store(scratch, works), True)):
        gains, slowest, worst = [], 0, 0
        with ScholarGraph(store) as graph, uncached(store) as site, httpx.Client(trust_env=False) as client:
            for name, text in ordinary_queries(graph if is_generated else None):
                auto, _, rows = ask(client, site + "sparql", text)
                raw = ask(client, site + "sparql", text, patience=TIMEOUT, engine="oxigraph").seconds
                worst = max(worst, over_the_better(client, site + "sparql", text, auto, raw))
                gains += [raw / auto] * (raw > 0.25)
                slowest = max(slowest, auto)
                print(
                    f"{name}: {len(rows):,} rows in {auto * 1000:,.1f} ms; Oxigraph {raw * 1000:,.1f} ms",
                    flush=True,
                )
        met += [
            judge(
                f"{store.name}: times as fast, on {len(gains)} slow ones", geometric_mean(gains), at_least=20
            ),
            judge("the slowest, over the timeout", slowest / TIMEOUT, at_most=1),
            judge("auto at its worst, over what is allowed", worst, at_most=1),
        ]
    return all(met)


def untuned(scratch, works):
    gains, differing = [], 0
    with uncached(generated_store(scratch, works)) as site, httpx.Client(trust_env=False) as client:
        for name, text in UNTUNED.items():
            auto = ask(client, site + "sparql", text)
            raw = ask(client, site + "sparql", text, patience=PATIENCE, engine="oxigraph")
            gains += [raw.seconds / auto.seconds] * (raw.seconds > 0.25)
            differs = raw.rows is not None and comparable(raw.rows) != comparable(auto.rows)
            differing += differs
            times = f"{auto.seconds * 1000:,.1f} ms; Oxigraph {raw.seconds * 1000:,.1f} ms"
            print(f"{name}: {times}{', which DIFFERS' * differs}", flush=True)
    met = judge(f"times as fast, on {len(gains)} slow ones", geometric_mean(gains), at_least=10)
    return judge("answers that differ", differing, at_most=0) and met


def choice(scratch, works):
    store, wrong = generated_store(scratch, works), 0
    with ScholarGraph(store) as graph, uncached(store) as site, httpx.Client(trust_env=False) as client:
        for name, params, is_entity in list(named_questions(graph)):
            text = graph.sparql(name, params)
            auto = ask(client, site + "sparql", text).seconds
            raw = ask(client, site + "sparql", text, patience=auto + 0.5, engine="oxigraph").seconds
            if (ratio := over_the_better(client, site + "sparql", text, auto, raw)) > 1:
                print(f"{name}{', one entity' * is_entity}: {auto * 1000:,.1f} ms, {ratio:.2f} of its limit")
                wrong += 1
    return judge("named questions on which auto is too slow", wrong, at_most=0)


def whole_page(site, path):
    """Seconds until a page and each panel that it leaves to the browser have arrived."""
    started = time.perf_counter()
    with httpx.Client(timeout=None, headers={"accept": "text/html"}, trust_env=False) as client:
        page = client.get(site + path, follow_redirects=True).raise_for_status()
        panels = [
            page.url.join(html.unescape(one))
            for one in re.findall(r'data-\w+="([^"]*view=panel[^"]*)"', page.text)
        ]
        with ThreadPoolExecutor(6) as threads:  # a browser's connections
            for panel in threads.map(client.get, panels):
                panel.raise_for_status()
    return time.perf_counter() - started


def pages(scratch, works):
    sides = (
        (released_store(scratch, works), released_source(scratch)),
        (generated_store(scratch, works), None),
    )
    with ScholarGraph(sides[1][0]) as graph:
        largest = commonest(graph, "?w kg:institution ?x")
    met = []
    for path in ("", "quality", f"describe?iri={largest}"):
        seconds = []
        for store, source in sides:
            with served(store, source=source) as site:
                time.sleep(2)  # for its workers to start
                seconds.append(whole_page(site, path))
        met.append(
            judge(
                f"/{path}, {seconds[0]:.1f} s and now {seconds[1]:.2f} s",
                seconds[0] / seconds[1],
                at_least=10,
            )
        )
    return all(met)


def works_page(scratch, works):
    """A cold /works with all its facets beside a cold home page, by the median of five turns."""
    store, seconds = generated_store(scratch, works), {"": [], "works": []}
    for _ in range(5):
        for path, times in seconds.items():
            with served(store) as site:
                time.sleep(2)  # for its workers to start
                times.append(whole_page(site, path))
    home, listed = map(median, seconds.values())
    return judge(f"/works, {listed:.2f} s, over the home page, {home:.2f} s", listed / home, at_most=1)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ordinary, untuned, choice, pages, works_page)}
    size = next((int(one) for one in sys.argv[1:] if one.isdigit()), 200_000)
    with tempfile.TemporaryDirectory() as name:
        met = [parts[one](Path(name), size) for one in [one for one in sys.argv[1:] if one in parts] or parts]
    sys.exit(not all(met))
