"""Writing one's own method: copies to edit, and following each save."""
