"""The release of Parlour that this client belongs to."""

__version__ = "1.1.0"
