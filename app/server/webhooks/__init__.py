"""Webhooks: a key's receivers, and the signed calls to them."""
