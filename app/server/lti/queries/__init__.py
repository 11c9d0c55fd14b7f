"""The SQL of LTI."""
