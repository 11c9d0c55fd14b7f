"""One key loads a server, while moves are timed at the tables of another."""
