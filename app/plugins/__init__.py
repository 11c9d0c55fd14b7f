"""Games as plug-ins: finding the installed ones, checking them, and reading any game's own files."""
