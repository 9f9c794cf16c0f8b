"""The Code workspace: one update of one pixel, and where two methods first differ."""
