"""Sessions between the database and memory: loading, caching, paging and deleting them."""
