"""Are two words the same? What does this note name?"""
