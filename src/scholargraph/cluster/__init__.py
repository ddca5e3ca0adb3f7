"""Converting whole dumps on Dask: the steps of a load, joined by shuffles instead of an index."""

from importlib.util import find_spec

from scholargraph.errors import UsageError

if not all(map(find_spec, ("distributed", "fsspec", "pandas", "pyarrow"))):
    raise UsageError("`convert` needs Dask. Install it with: pip install 'scholargraph[cluster]'")
