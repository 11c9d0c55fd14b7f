"""Replays: writing one of a finished session, and verifying one offline."""
