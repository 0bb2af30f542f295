# shellcheck shell=bash
# What the benchmarks share. TOOFAST names the program; RUNS is how often each command is timed.

bench_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
toofast=${TOOFAST:-$bench_dir/../build/bin/toofast}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# need PACKAGE PROGRAM...
need() {
  command -v "$2" >/dev/null || { echo "$2 is missing: install the package $1" >&2; exit 2; }
}

# measure COMMAND...: prints the seconds and the peak KiB of the run with the median time.
measure() {
  local runs=${RUNS:-5} run start
  for ((run = 0; run < runs; run++)); do
    start=$EPOCHREALTIME
    /usr/bin/time -f %M -o "$scratch/memory" "$@" >/dev/null
    awk -v start="$start" -v end="$EPOCHREALTIME" '{ print end - start, $1 }' "$scratch/memory"
  done | sort -n | sed -n "$(((runs + 1) / 2))p"
}

need time /usr/bin/time
need "that scripts/toofast builds" "$toofast"
