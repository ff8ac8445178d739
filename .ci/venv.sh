# Sourced by the scripts beside it: `enter_venv FOLDER` moves to the root of the checkout and
# activates a virtual environment there, made if need be. PYTHON names the interpreter.

enter_venv() {
    cd "$(dirname "${BASH_SOURCE[0]}")/.."
    if ! command -v cargo >/dev/null; then
        echo "error: cargo is not on PATH: install Rust from https://rustup.rs" >&2
        exit 1
    fi
    [ -x "$1/bin/pip" ] || "${PYTHON:-python3}" -m venv --clear "$1"
    source "$1/bin/activate"
    export PIP_DISABLE_PIP_VERSION_CHECK=1
    # The tests start many interpreters, and each would compile its imports again.
    unset PYTHONDONTWRITEBYTECODE
}

step() {
    echo "==> [${SECONDS} s] $*" >&2
    "$@"
}
