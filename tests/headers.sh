#!/bin/sh
# Usage: headers.sh INCLUDE_DIR COMPILER [FLAG...]
# Each public header compiles alone, twice over, and pulls in no CUDA header.
set -eu
include=$1
shift
for header in "$include"/gpucoll/*.h; do
    line="#include <gpucoll/$(basename "$header")>"
    used=$(printf '%s\n%s\n' "$line" "$line" |
        "$@" -Wall -Wextra -Wpedantic -Werror -fsyntax-only -MD -MF - -I"$include" -)
    if echo "$used" | grep -E '/cuda[a-z_]*\.h'; then
        echo "$header includes a CUDA header"
        exit 1
    fi
done
