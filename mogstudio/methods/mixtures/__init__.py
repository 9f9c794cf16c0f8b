"""The three mixtures that the paper compares, on one vectorised kernel."""
