"""Generated scenes with exact truth, opened as `demo:` and `demo:light-switch`."""
