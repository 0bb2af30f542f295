#!/usr/bin/env bash
# Usage: gate_test.sh CMAKE BUILD_DIR   The installed gate judges changes to a small repository.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/integration/common.sh
source "$here/common.sh"

export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
reports=$scratch/reports
commit() { git add --all && git -c user.name=test -c user.email= commit --quiet --message "$1"; }
gate() { toofast-gate "${1:-main}" kernels "$reports"; }

# propose BRANCH COMMAND...: commits what the command changes, on a new branch from main.
propose() {
  git switch --quiet --create "$1" main
  "${@:2}"
  commit "$1"
}

git init --quiet --initial-branch main
git add CMakeLists.txt
git -c user.name=test -c user.email= commit --quiet --message "Start"
commit "Add the kernels"
expect 0 "the verdicts alone decide" gate main~
expect 0 "nothing was compared" cat "$reports/summary.md"

propose refactoring sed -i 's/0.5f \* level + \(.*\);/mad(level, 0.5f, \1);/; s/\<id\>/pixel/g' kernels/filters.cl
expect 0 smooth gate

propose hoisting hoist_the_load
expect 1 hoisted-load gate
expect 0 hoisted-load cat "$reports/summary.md"
expect 0 '"kernels/filters.cl"' cat "$reports/findings.sarif"
expect 0 "<failure" cat "$reports/junit.xml"
expect 1 "the verdicts alone decide" gate main~
# A fault that the base has too is not this change's.
expect 0 hoisted-load gate hoisting

propose racing sed -i 's/atomic_inc(&\(.*\));/\1++;/' kernels/filters.cl
expect 1 data-race gate

propose breaking sed -i 's/^global/globl/' kernels/histogram.toml
expect 2 histogram.toml:6 gate
git switch --quiet main
expect 0 "in the base: " gate breaking

propose unreadable sed -i 's/^name = "/name = /' kernels/histogram.toml
git switch --quiet main
expect 0 "new names take its place" gate unreadable

port_to_cuda() {
  cat >kernels/histogram.cu <<CUDA
__global__ void histogram(const unsigned *keys, unsigned *counts) {
  unsigned *count = &counts[keys[blockIdx.x * blockDim.x + threadIdx.x] % 16];
  $1;
}
CUDA
  sed -i 's/filters.cl/histogram.cu/; s/^global = .*/grid = 32\nblock = 128/' kernels/histogram.toml
}
propose porting port_to_cuda 'atomicAdd(count, 1)'
expect 0 "2 unchanged" gate
propose porting-badly port_to_cuda '++*count'
expect 1 "two threads race" gate porting
expect 0 '"kernels/histogram.cu"' cat "$reports/findings.sarif"

propose removing rm kernels/histogram.toml
expect 1 histogram gate

expect 2 "'absent' is not a commit" gate absent
expect 0 "" test "$(git worktree list | wc -l)" = 1
expect 0 "" test -z "$(git status --porcelain)"

# The GitHub Action's step, in a shallow clone that lacks the base.
git clone --quiet --depth 1 --branch racing "file://$PWD" "$scratch/runner"
cd "$scratch/runner"
expect 1 data-race env INPUT_PREFIX="$prefix" INPUT_BASE=main INPUT_MANIFESTS=kernels \
  INPUT_REPORTS="it's; here" GITHUB_STEP_SUMMARY="$scratch/summary" GITHUB_OUTPUT="$scratch/output" \
  "$here/../../packaging/action/gate"
expect 0 "" test -s "it's; here/base.json"
expect 0 data-race cat "$scratch/summary"
expect 0 status=1 cat "$scratch/output"
