"""Questions as people and chatbots type them, read in steps that `questions` runs.

1. `markdown` or `word` gives styled `lines`.
2. `classifying` says what each is, by the patterns in `labels`. `key_lines` rewrites keys as plain entries.
3. `context` corrects a line by its neighbours.
4. `blocks` groups the lines into questions, and `end_key` gives them the answers of a key.
"""
