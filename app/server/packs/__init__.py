"""Packs of words, questions and objects: storing, importing and caching them."""
