"""A derivation is data: named steps, each a formula over the steps before it."""
