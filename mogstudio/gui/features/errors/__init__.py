"""Where the errors are, and why."""
