"""Dataset layouts, and the clips below a dataset's root."""
