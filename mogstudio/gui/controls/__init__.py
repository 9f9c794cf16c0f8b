"""The sliders and the timeline."""
