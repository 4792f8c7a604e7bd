"""The language of formulas: one grammar, one tree, one function table, and the tree's readers."""
