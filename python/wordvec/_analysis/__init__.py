"""Judging models. `bias`, `evaluate` and `plot` are public packages of their own."""
