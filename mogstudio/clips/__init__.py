"""Frames and ground truth, from files, folders, generated scenes and cameras."""
