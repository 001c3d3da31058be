#!/usr/bin/env bash
# conformance.sh CASES RUNNER [device]: runs the checker of the folder CASES on argand_replay, in each setting. A device
# builds a kernel for most cases, so it gets a sample of them, or with `device` all of them and no other setting runs.
set -euo pipefail
export checker=$1/check.py runner=$2 POCL_WORK_GROUP_SPECIALIZATION=0
folder=$(mktemp -d)
export folder
trap 'rm -rf "$folder"' EXIT

# The gradients, the signal ops, the NUFFT and the inputs that other libraries' users reported, are suites in the folder beside it.
mkdir "$folder/all"
for file in "$1"/*/*.jsonl.gz "$1"/../cases/*/*.jsonl.gz; do
  [[ -f $file ]] || continue
  suite=$(basename "$(dirname "$file")")
  ln -sfn "$(realpath "$(dirname "$file")")" "$folder/all/$suite"
  mkdir -p "$folder/sample/$suite"
  gzip -dc "$file" >>"$folder/sample/$suite/whole"
done
for whole in "$folder"/sample/*/whole; do awk 'NR % 199 == 1' "$whole" | gzip >"${whole%/*}/some.jsonl.gz"; done

# run all|sample SUITE|- ISA OPTIONS prints the checker's last line, or all of them if it fails.
run() {
  local output status=0
  # shellcheck disable=SC2086
  output=$(python3 -B "$checker" --timeout 120 --cases "$folder/$1" --runner "ARGAND_ISA=$3 ${runner@Q} ${*:4}" ${2#-} 2>&1) || status=1
  ((status)) || output=$(tail -n 1 <<<"$output")
  printf '%s: %s\n' "$*" "$output"
  return "$status"
}
export -f run

device="avx512 --device ${ARGAND_TEST_DEVICE:-opencl}"
if [[ ${3:-} == device ]]; then
  for suite in "$folder"/all/*; do echo "all ${suite##*/} $device"; done
else
  cat <<END
sample - $device
all - avx512 --compiled
all - avx512 --backend eigen --layout strided
all - avx512 --backend reference
all - avx512 --layout planar --check-meta
all - avx512 --layout interleaved --check-meta
all - avx512 --layout strided --check-meta
all - avx512 --rounding upward
all - avx2 --layout interleaved
all - portable --layout planar
END
fi | xargs -L 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'run "$@"' run
