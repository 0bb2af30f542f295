# shellcheck shell=bash
# Takes CMAKE BUILD_DIR. Installs the package, moves it to $prefix, and enters a copy of the
# example project.

cmake=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix="$scratch/moved away"

"$cmake" --install "$2" --prefix "$scratch/installed" >/dev/null
mv "$scratch/installed" "$prefix"
cp -r "$prefix/share/doc/toofast/examples/project" "$scratch/a project"
cd "$scratch/a project" || exit
PATH=$prefix/bin:$PATH
unset TOOFAST

# expect STATUS TEXT COMMAND...
expect() {
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] && return
  printf '%s\n\n%s\nexited %s; expected %s and "%s"\n' "$output" "${*:3}" "$status" "$1" "$2"
  exit 1
}

hoist_the_load() { sed -i 's/frames\[frame \* size + id\]/frames[id]/' kernels/filters.cl; }
