"""Scripted matches."""
