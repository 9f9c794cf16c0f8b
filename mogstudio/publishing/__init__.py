"""Results for other people: tables, figures, exports and reports."""
