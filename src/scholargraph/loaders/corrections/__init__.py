"""The user's corrections. Each row of a file is a record, which outranks every other source."""

from scholargraph.loaders.corrections import rows
from scholargraph.loaders.source import Role, Source

SOURCE = Source(
    name=rows.SOURCE, title="", role=Role.USER_FILE, rank=0, loaders={rows.KIND: rows.load_correction}
)
