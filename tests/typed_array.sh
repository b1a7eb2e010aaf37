#!/bin/sh
# Usage: typed_array.sh LIBRARY INCLUDE_DIR COMPILER [FLAG...]
set -eu
library=$1 include=$2 source=$(dirname "$0")/typed_array.c
shift 2
program=$(mktemp)
trap 'rm -f "$program"' EXIT
"$@" -Wall -Wextra -Werror -I"$include" "$source" -xnone "$library" -o "$program"
LD_LIBRARY_PATH=$(dirname "$library") "$program"
if "$@" -DUNTYPED -fsyntax-only -I"$include" "$source" 2>/dev/null; then
    echo "A void pointer was accepted."
    exit 1
fi
