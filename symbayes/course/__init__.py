"""Exercises, the variants that students get, and the marking of a class."""
