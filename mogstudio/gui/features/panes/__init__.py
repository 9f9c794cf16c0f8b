"""The pictures side by side."""
