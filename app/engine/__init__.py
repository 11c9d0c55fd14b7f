"""What a game is, and the pure machine that runs one: lobby, steps, timers and pause."""
