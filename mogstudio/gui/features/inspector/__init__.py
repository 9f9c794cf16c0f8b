"""The inspected pixel in Explore: why it got its label, and its plots."""
