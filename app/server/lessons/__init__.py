"""Lessons: one class at many tables, with one host token and one gradebook."""
