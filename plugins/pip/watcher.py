"""Calls the module `handler` of this package just before certain modules are imported.

This is the package's __init__.py. It runs at every start of Python, so it imports nothing and reads no file.
"""

import sys

WATCHED = ["pip._internal.commands.install"]  # rocm-torch-select adds the others


class Watcher:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name not in WATCHED:
            return
        WATCHED.remove(name)
        try:
            __import__(__name__ + ".handler", fromlist=["imported"]).imported(name)
        except Exception as error:
            WATCHED.clear()
            sys.stderr.write(f"warning: rocm-torch-select's guard failed, and steps aside: {error!r} [unguarded]\n")

    def invalidate_caches(self) -> None:
        pass


def start() -> None:
    if not any(isinstance(each, Watcher) for each in sys.meta_path):
        sys.meta_path.insert(0, Watcher())
