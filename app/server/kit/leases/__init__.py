"""Leases, by which one process at a time does a piece of background work."""
