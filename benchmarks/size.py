"""What one large load takes, for sizing a machine. It has no target.

    python benchmarks/size.py [WORKS]

The default, a million generated works, needs about 50 GB of temporary space.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from measure import generated_records, highest, status, with_peak


def main(works):
    with tempfile.TemporaryDirectory() as name:
        records, store = generated_records(Path(name), works), Path(name) / "store"
        before = shutil.disk_usage(name).used
        with highest(lambda: shutil.disk_usage(name).used - before) as disk:
            seconds, peak = with_peak("load", records, "--store", store)
        found = status(store)
        for part in ("archive.sqlite", "indexes/*", "generations/*/graph/*", "generations/*/search.sqlite"):
            print(
                f"{part}: {sum(path.stat().st_size for path in store.glob(part)) / works / 1e3:.1f} kB a work"
            )
    print(f"{found['totals']['publications']:,} works, {found['totals']['triples']:,} triples")
    print(f"{seconds:,.0f} s ({seconds / works * 1000:.2f} ms a work), peak memory {peak:,.0f} MB")
    print(f"{found['bytes'] / 1e9:.1f} GB on disk, and at most {disk[0] / 1e9:.1f} GB during the load")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
