"""The sizes past which a call is refused."""

REQUEST_BYTES = 10 * 1024 * 1024
FILE_BYTES = 1_000_000_000
NOTES_BYTES = 1_000_000
TEXT_CHARACTERS = 1_000_000
KEY_CHARACTERS = 1_000
NESTING = 64
LIST_ITEMS = 10_000
SOLVER_SECONDS = 10.0
REPLY_BYTES = 32_000
WAITING_CALLS = 256
# msgpack, and so the log, holds no wider integer.
INTEGERS = range(-(2**63), 2**63)
