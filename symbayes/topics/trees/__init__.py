"""Classification trees: those that are given, and those that are designed."""
