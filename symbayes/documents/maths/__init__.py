"""LaTeX mathematics as MathML and as Unicode, how wide it is, and where it breaks."""
