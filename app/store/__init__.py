"""The tables and the SQL."""
