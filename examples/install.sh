#!/bin/sh
# An application's installer: makes .venv, and puts ROCm PyTorch and requirements.txt into it.
# Run it in the application's folder. Arguments go to rocm-torch-select, such as --gpu 9070xt.
set -eu

[ -x .venv/bin/python ] || python3 -m venv .venv

status=0
rocm-torch-select install --python .venv -r requirements.txt "$@" || status=$?
case $status in
0) echo "Ready. Start the application with .venv/bin/python." ;;
3) echo "This application needs an AMD GPU." >&2 ;;
5) echo "The package index cannot be reached. Try again later." >&2 ;;
esac
exit "$status"
