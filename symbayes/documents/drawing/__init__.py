"""Figures: one scene of strokes and labels, drawn by TikZ or by Matplotlib."""
