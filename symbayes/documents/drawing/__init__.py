"""Figures: one scene of strokes and labels, written as SVG, TikZ or PNG."""
