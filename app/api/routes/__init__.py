"""Thin routers, one a resource."""
