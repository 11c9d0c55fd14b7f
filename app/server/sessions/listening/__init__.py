"""Following sessions: rooms of listeners, long polls, streams, and the JSON of a turn."""
