"""LTI 1.3 Advantage."""
