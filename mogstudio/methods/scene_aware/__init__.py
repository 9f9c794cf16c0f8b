"""The scene-aware method: a mixture that also reasons about regions, shadows, ghosts and light."""
