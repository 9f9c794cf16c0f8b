"""Writing one's own method: copies to edit, following each save, comparing, and consent to others' code."""
