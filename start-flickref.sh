#!/bin/sh
# Starts flickref on Linux and macOS. It finds a Python, and run.py does the rest.
cd "$(dirname "$0")" || exit 1

# A double click on Linux gives no window, in which to show the progress and to stop flickref.
if [ $# = 0 ] && [ ! -t 2 ] && [ -n "$DISPLAY$WAYLAND_DISPLAY" ] && [ -z "$FLICKREF_IN_WINDOW" ]; then
    export FLICKREF_IN_WINDOW=1
    for window in "x-terminal-emulator -e" "gnome-terminal --" "ptyxis --" "konsole -e" "xfce4-terminal -x" "xterm -e"; do
        # shellcheck disable=SC2086  # a program, and its option
        command -v "${window% *}" >/dev/null && exec $window "$PWD/start-flickref.sh"
    done
fi

give_up() {
    if [ -t 0 ]; then
        echo "Press Enter to close this window." >&2
        read -r _
    fi
    exit "$1"
}

for name in python3 python3.14 python3.13 python3.12 python3.11; do
    python=$(command -v "$name") || continue
    # Apple's own is too old, and running it offers to install the developer tools.
    [ "$python" = /usr/bin/python3 ] && [ "$(uname)" = Darwin ] && continue
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' || continue
    "$python" run.py "$@" || give_up $?
    exit 0
done
echo "flickref needs Python 3.11 or later. Install it from python.org/downloads, or on Linux with the" >&2
echo "software manager, and start flickref again." >&2
give_up 1
