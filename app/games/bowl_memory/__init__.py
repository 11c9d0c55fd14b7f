"""A competitive memory game: remember the objects in the bowls of the others."""
