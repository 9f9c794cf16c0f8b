"""What the window can do. Each feature is handed a `Studio`, and none imports another."""
