"""Lessons: following one step by step, and writing one's own."""
