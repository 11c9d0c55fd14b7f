"""The built-in games, a folder each. `registry` lists them, and adds the plug-ins."""
