# Installs this version of the grader unless it is there, and starts it.
# One block, so that the shell has read all of it before anything else reads standard input.
{
set -eu
umask 077
ulimit -c 0
unset PYTHONPATH PYTHONHOME
fail() { echo "$1" >&2; exit 1; }
[ "$(uname)" = Linux ] || fail "The host runs $(uname), and confinement needs Linux."
cache="${XDG_CACHE_HOME:-$HOME/.cache}/classifier-course-grader"
mkdir -p "$cache"
chmod 700 "$cache"
cd "$cache"
venv="$cache/{{ version }}"

[ -e "$venv/installed" ] || (
    flock 9
    [ ! -e "$venv/installed" ] || exit 0
    echo "Installing the grader in $venv, once for this version." >&2
    PATH="$PATH:$HOME/.local/bin:$cache/uv/bin"
    command -v uv > /dev/null || python3 -m pip install --quiet --upgrade --target uv uv >&2 ||
        fail "The host needs uv, or python3 with pip, and must reach a package index."
    rm -rf "$venv"
    # The client's own Python, since another could accept other code. uv fetches it if need be.
    uv venv --quiet --no-project --python {{ python }} "$venv" ||
        fail "The host has no Python {{ python }}, which you use, and uv could not fetch it."
    site="$venv/lib/python{{ python }}/site-packages"
    echo {{ send_package | shell }}
    head -c {{ size }} | tar -xmf - -C "$site"
    # Confined code cannot keep what it compiles, so each student would pay for it.
    UV_COMPILE_BYTECODE="${UV_COMPILE_BYTECODE:-1}" uv pip install --quiet --python "$venv" \
        {{ requirements | map("shell") | join(" ") }} ||
        fail "The grader's libraries could not be installed."
    "$venv/bin/python" -m compileall -q "$site/autograder" "$site/lecture_lib"
    touch "$venv/installed"
) 9> lock

exec "$venv/bin/python" -I -m autograder.classroom.ssh_host
}
