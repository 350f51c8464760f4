"""Keeps a project in step with a folder that several stores share. See docs/reference/sync.md.

A sync turns what changed here into versions, adds those that the folder brought, and then makes
each item what its versions give. So stores with the same versions show the same project.
"""
