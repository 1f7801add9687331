#!/usr/bin/env bash
# Installs the grader in runtime/, the one folder that student code may read.
set -euo pipefail
umask 022
root="$(cd "${AUTOGRADER_ROOT:-/autograder}" && pwd)"
runtime="$root/runtime"
python="$runtime/venv/bin/python"
chmod go-rwx "$root/source"
mkdir -p "$runtime"

if ! command -v uv > /dev/null; then
    if ! python3 -m pip --version > /dev/null 2>&1; then
        apt-get update
        apt-get install -y python3-pip
    fi
    python3 -m pip install --upgrade --target "$runtime/uv" uv
    PATH="$runtime/uv/bin:$PATH"
fi

# Not just any Python on the PATH: one under root's home is closed to the user who runs student code.
rm -rf "$runtime/venv"
if [ -x /usr/bin/python{{ python }} ]; then
    uv venv --python /usr/bin/python{{ python }} "$runtime/venv"
else
    UV_PYTHON_INSTALL_DIR="$runtime/python" uv venv --managed-python --python {{ python }} "$runtime/venv"
fi
UV_COMPILE_BYTECODE="${UV_COMPILE_BYTECODE:-1}" uv pip install --python "$python" -r "$root/source/requirements.txt"
cp -R "$root/source/package/." "$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"

cd "$root/source/course"
PATH="$runtime/venv/bin:$PATH"  # nbgrader runs `alembic` to make a gradebook
"$python" -m nbgrader generate_assignment {{ assignment | shell }} --force
