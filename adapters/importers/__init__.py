"""Reads other servers' files into the log. A format is one module in `formats/`.

One that needs a tool family's code is that family's `_format.py`.
Files are told apart by content and only ever read. See docs/internals/extending.md.
"""
