"""The routes of sessions, a file a resource."""
