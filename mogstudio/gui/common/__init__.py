"""Widgets and services that the whole window shares."""
