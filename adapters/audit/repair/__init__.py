"""Makes a damaged store whole again. See docs/reference/audit.md."""
