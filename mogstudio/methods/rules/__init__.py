"""Methods as rules, one to a file. `new_method` copies these files, so they are written to be read."""
