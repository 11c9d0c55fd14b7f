"""LTI 1.3 Advantage. A launch goes through `login`, `links` and `arrival`, and its grade through `grades`.

A teacher's choice is in `choosing`, and a platform's set-up in `registration`.
"""
