"""The benchmark: `python -m bench`. docs/developing/performance.md gives its method."""
