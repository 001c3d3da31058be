#!/usr/bin/env bash
# conformance.sh CASES RUNNER: runs the checker of the folder CASES on argand_replay, in each setting.
set -euo pipefail
export cases=$1 runner=$2

# Prints the checker's last lines, or all of them if it fails.
run() {
  local output status=0
  output=$(python3 -B "$cases/check.py" --runner "ARGAND_ISA=$1 ${runner@Q} ${*:2}" 2>&1) || status=1
  ((status)) || output=$(tail -n 1 <<<"$output")
  printf 'ARGAND_ISA=%s: %s\n' "$*" "$output"
  return "$status"
}
export -f run

xargs -L 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'run "$@"' run <<'END'
avx512 --compiled
avx512 --backend reference
avx512 --layout planar --check-meta
avx512 --layout interleaved --check-meta
avx512 --layout strided --check-meta
avx2 --layout interleaved
portable --layout planar
END
