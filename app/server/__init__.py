"""The HTTP service, a folder a feature. `main.py` builds them, and docs/architecture.md is the map."""
