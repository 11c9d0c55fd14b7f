"""The routes of LTI."""
