"""The routes of lessons."""
