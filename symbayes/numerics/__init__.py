"""Algorithms and numerical methods that topics use. Checks may not share them."""
