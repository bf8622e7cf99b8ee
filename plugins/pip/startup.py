"""A sitecustomize.py, by which a folder on PYTHONPATH starts the watcher that lies beside it in any Python."""

import os
import sys

here = os.path.dirname(os.path.abspath(__file__))
if sys.hexversion >= 0x03070000:
    for name in os.listdir(here):
        if name.startswith("_rocm_torch_select"):
            __import__(name).start()

# This file hides any other of its name, which must still run.
ours = sys.modules.pop("sitecustomize")
sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
try:
    __import__("sitecustomize")
except ImportError:
    sys.modules["sitecustomize"] = ours
