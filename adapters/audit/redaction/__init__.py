"""Removes a text from the log and from every file made from it. See docs/reference/audit.md."""
