"""What SymPy derives from a family for any n samples. Each result is cached, and variants only put numbers in."""
