"""Ground truth, painted labels and imported masks."""
