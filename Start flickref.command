#!/bin/sh
# A double click on macOS opens this in Terminal.
exec /bin/sh "$(dirname "$0")/start-flickref.sh" "$@"
