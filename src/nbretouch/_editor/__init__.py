"""The built-in editor: language, operations and painting."""

REVISION = 2
"""Raise it when the editor or the scan would give a better picture, so that stored results are made again."""
