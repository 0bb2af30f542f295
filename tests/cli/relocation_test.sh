#!/usr/bin/env bash
# Usage: relocation_test.sh CMAKE BUILD_DIR   An installation must work after it is moved.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$1" --install "$2" --prefix "$scratch/installed" --strip >/dev/null
mv "$scratch/installed" "$scratch/moved away"
cd "$scratch"
ln -s "moved away/bin/toofast" toofast
cat >root.cl <<'KERNEL'
kernel void root(global float4* x) { x[get_global_id(0)] = cbrt(x[get_global_id(0)]); }
KERNEL

# Between them these need the headers, the bitcode, the catalogue and the worker.
./toofast check root.cl --global 64 --device W5500 --format json | grep '"distinct_bytes": 2048'
./toofast run root.cl --global 64 | grep PLAUSIBLE
ldd "moved away/bin/toofast" | grep -c "libmuparser.*moved away\|libgomp.*moved away" | grep -x 2
test -s "moved away/share/doc/toofast/THIRD_PARTY_NOTICES.md"
