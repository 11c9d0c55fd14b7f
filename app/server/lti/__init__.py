"""LTI 1.3 Advantage: registration, launches, Deep Linking, rosters and grades."""
