"""Stores the `memory_write` arguments on stdin through bettermemory's library, in its environment.

Its tool reads every stored memory for each write, so 2,000 calls would take most of an hour.
"""

import json
import os
import sys

from bettermemory.origin import capture
from bettermemory.store import Store

store, origin = Store.open(os.environ["BETTERMEMORY_DIR"]), capture()
for fields in json.load(sys.stdin):
    store.write(**fields, origin=origin)
