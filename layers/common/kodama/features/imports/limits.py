"""How much one import may hold. docs/import.md repeats these."""

MAX_MEGABYTES = 256
"""Of the files that are read, unpacked. Media doesn't count."""
MAX_BYTES = MAX_MEGABYTES << 20
MOST_UPLOADED_MEGABYTES = 500
"""Of a zip that is sent from the pages, media and all. The background job copies it to its disk."""
MOST_FILES = 100_000
DEEPEST_ZIP = 3
MOST_NESTED_BYTES = 1 << 30
"""Of the zips inside zips, which are copied to disk whole, media and all."""
