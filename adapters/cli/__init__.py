"""The command line. A command is one module in `commands/`, imported only when it runs."""

import atexit
import gc
import sys


def main() -> None:
    # Imports, folds and drawings make many objects and few cycles, so collecting often is waste.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # and so is freeing every module's objects one by one at the end
    from thoughtlog.adapters.stores.suspension import suspension

    suspension.defer()
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] and {"-h", "--help"}.isdisjoint(sys.argv):
        from thoughtlog.adapters.cli.hooks.running import run_hook

        run_hook(sys.argv[2:])
    from thoughtlog.adapters.cli.group import run

    run(sys.argv[1:] or ["serve"])
