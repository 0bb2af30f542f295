#!/usr/bin/env bash
# Usage: package_test.sh CMAKE BUILD_DIR   A moved installation serves CMake, man and the shells.
set -euo pipefail
# shellcheck source=tests/integration/common.sh
source "$(dirname "$0")/common.sh"

cat >>CMakeLists.txt <<'CMAKE'
toofast_add_test(NAME no_limit FILE kernels/filters.cl SKIP_UNKNOWN
                 ARGS --kernel histogram --global 64 --bandwidth 1GB/s)
CMAKE
ctest=$(dirname "$cmake")/ctest
expect 0 "" "$cmake" -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
expect 0 "no_limit (Skipped)" "$ctest" --test-dir build -L toofast
hoist_the_load
expect 8 hoisted-load "$ctest" --test-dir build --output-on-failure

# shellcheck source=/dev/null
source "$prefix/share/bash-completion/completions/toofast"
# offered WORD...: what bash offers for the last word.
offered() {
  COMP_WORDS=(toofast "$@") COMP_CWORD=$#
  _toofast toofast "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "<${COMPREPLY[*]}>"
}
expect 0 "<check>" offered ch
expect 0 "<--global>" offered check --glo
expect 0 "<sarif>" offered check --format s
expect 0 "<>" offered check kern

# Whatever a help page lists as a flag must have reached every form.
for command in run check watch compare devices init; do
  for flag in $(toofast "$command" --help | sed -n 's/^  \(-.,\)\?--\([a-z-]*\).*/\2/p'); do
    expect 0 "--$flag" offered "$command" --
    expect 0 "" grep -qF -- "\\-\\-${flag//-/\\-}" "$prefix/share/man/man1/toofast.1"
    expect 0 "" grep -qF -- "*--${flag}[" "$prefix/share/zsh/vendor-completions/_toofast"
    expect 0 "" grep -qF -- "$command' -l $flag " "$prefix/share/fish/vendor_completions.d/toofast.fish"
  done
done

expect 0 json-schema.org cat "$prefix"/share/toofast/schemas/*.json
