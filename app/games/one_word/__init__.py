"""A cooperative word game: one-word clues, which cancel when they match."""
