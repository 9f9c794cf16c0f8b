"""The experiment file, lessons and exports."""
