"""The HTTP service, a folder a feature. `main.py` builds them, and docs/developing/architecture.md is the map."""
