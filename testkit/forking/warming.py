"""Run once by the process that the others are forked from: what each would do at its start."""

import gc
import pkgutil
from importlib import import_module

from testkit.stdio import environment, scratch
from thoughtlog import adapters
from thoughtlog.adapters.host.settings import Settings
from thoughtlog.adapters.runtime.wiring import Runtime

for module in pkgutil.walk_packages(adapters.__path__, f"{adapters.__name__}."):
    import_module(module.name)

with scratch() as folder, Runtime(Settings(environment(SESSION_DIR=folder))) as runtime:
    for name in ("begin_thinking", "think", "create_entities", "recall", "find_tools", "resume"):
        runtime.dispatcher.call(name, runtime.tools[name].example, runtime.caller("warming"))

# Otherwise each child's collector would touch, and so copy, every page.
gc.freeze()
