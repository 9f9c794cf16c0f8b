"""Background models: their parameters, kernels and filters."""
