"""Documents: composers make blocks, and one writer a format prints them."""
