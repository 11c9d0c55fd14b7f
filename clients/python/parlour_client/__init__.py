"""The Python client of Parlour."""
