"""What each built-in profile costs: to turn on, to export, and in a small write while it is on.

    python benchmarks/profiles.py

Profiles have no target. The times are those of whole processes, beside the load of the same records.
"""

import tempfile
from pathlib import Path

from scholargraph.profiles.definitions import BUILT_IN

from measure import some_records, timed


def main(scratch):
    store, file = scratch / "store", scratch / "profile.nt"
    print(f"The load: {timed('load', some_records(scratch), '--store', store):.1f} s")
    for name in BUILT_IN:
        export = timed("export", "--profile", name, "-o", file, "--store", store)
        with file.open("rb") as lines:
            triples = sum(1 for _ in lines)
        on = timed("profile", name, "--store", store)
        write = timed("update", f"INSERT DATA {{ <urn:a> <urn:p> '{name}' }}", "--store", store)
        timed("profile", "--off", "--store", store)
        print(f"{name}: {triples:,} triples, export {export:.1f} s, on {on:.1f} s, a write {write:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
