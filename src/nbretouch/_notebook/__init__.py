"""The magics and the panel."""
