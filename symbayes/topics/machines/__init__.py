"""Linear classifiers for several classes: the linear machine, and the schemes that leave gaps."""
