"""From files, arrays and cameras to frames."""
