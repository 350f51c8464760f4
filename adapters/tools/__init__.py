"""The tools: a package per family, and in it a file per tool, named after the tool.

A file whose name starts with `_`, and any subpackage, is support code. See
docs/internals/extending.md.
"""
