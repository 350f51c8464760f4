"""Reads the user's code: makes anchors in it, and checks them. Start at `workspace.py`."""
