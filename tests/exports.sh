#!/bin/sh
# Usage: exports.sh LIBRARY INCLUDE_DIR UNWANTED
# The library exports the functions that the public headers declare, and nothing else. It needs no
# library that matches the pattern UNWANTED.
set -eu
exported=$(nm --dynamic --defined-only "$1" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort)
declared=$(sed -nE 's/^(const )?[a-z0-9_]+ \*?(gpucoll_[a-z_]+)\(.*/\2/p' "$2"/gpucoll/*.h | sort)
if [ -z "$declared" ] || [ "$exported" != "$declared" ]; then
    echo "Exported or declared, but not both:"
    printf '%s\n%s\n' "$exported" "$declared" | sort | uniq -u
    exit 1
fi
if readelf --dynamic "$1" | grep -E "NEEDED.*($3)"; then
    echo "The library must load without those."
    exit 1
fi
