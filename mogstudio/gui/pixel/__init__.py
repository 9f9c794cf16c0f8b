"""The inspected pixel, as several features show it."""
