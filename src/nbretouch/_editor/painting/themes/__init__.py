"""Turning a light picture dark, or a dark one light."""
