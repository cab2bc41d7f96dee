"""Sketch to image, for either kind of board."""
