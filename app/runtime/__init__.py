"""Live sessions: the writer, deadlines, wake-ups, house bots and matches."""
