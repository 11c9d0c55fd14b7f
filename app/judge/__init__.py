"""The judges: one compares words, and the other marks a note against a bowl of things."""
