"""Questions as people and chatbots type them: `markdown` and `word` give lines, which `questions` reads."""
