"""Trainers, and the ways to run them."""
