"""What runs a `Rule`: its values and state in plain Python, and its compiler."""
