"""Masks, objects, videos, figures and tables as files. Each is written whole or not at all."""
