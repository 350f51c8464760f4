"""Measurements, each as a ratio beside a peer in the same run.

See docs/internals/performance.md.
"""
