"""``python -m rocm_torch_select``: the program, with this Python's venv as the active one."""

import os
import subprocess
import sys

from ._program import find_program

if __name__ == "__main__":
    if sys.prefix != sys.base_prefix:
        os.environ["VIRTUAL_ENV"] = sys.prefix
    try:
        command = [find_program(), *sys.argv[1:]]
        if os.name != "nt":
            os.execv(command[0], command)
        sys.exit(subprocess.call(command))
    except OSError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
