"""The interactive replay engine: its runs, cache and workers."""
