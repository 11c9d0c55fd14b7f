"""Telling outside systems: the outbox of notices, and the durable queue of calls."""
