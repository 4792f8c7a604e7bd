#!/usr/bin/env bash
# The base image's Python is too old for symbayes, so uv provides the version that made this zip.
set -euo pipefail
cd "${AUTOGRADER:-/autograder}"
python3 -m pip install --quiet --no-cache-dir --upgrade --target tools uv
tools/bin/uv venv --no-cache --clear --python "$(cat source/python-version)" venv
tools/bin/uv pip install --no-cache --python venv --requirement source/requirements.txt
cd source
../venv/bin/python -c "import symbayes.exports.autograder"
