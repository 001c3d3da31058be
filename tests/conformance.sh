#!/usr/bin/env bash
# conformance.sh CASES RUNNER: runs the checker of the folder CASES on argand_replay, in each setting.
set -euo pipefail
export cases=$1 runner=$2 POCL_WORK_GROUP_SPECIALIZATION=0

# The gradients, the signal ops, the NUFFT and the inputs that other libraries' users reported, are suites in the folder beside it.
export reports=$cases/../cases

# Prints the checker's last lines, or all of them if it fails.
run() {
  local output status=0 suites=() more=(reports gradient signal nufft) check=(python3 -B "$cases/check.py" --runner "ARGAND_ISA=$1 ${runner@Q} ${*:2}")
  # A device has no products or factorisations, and PoCL takes a second to build a kernel.
  [[ $2 != --device ]] || suites=(--timeout 120 accuracy fft) more=(signal nufft)
  output=$("${check[@]}" "${suites[@]}" 2>&1) || status=1
  if ((status == 0)) && [[ -d $reports/reports ]]; then
    output="$(tail -n 1 <<<"$output"); ${more[*]}: $("${check[@]}" --timeout 120 --cases "$reports" "${more[@]}" 2>&1)" || status=1
    ((status)) || output="${output%%$'\n'*}$(tail -n 1 <<<"$output")"
  fi
  ((status)) || output=$(tail -n 1 <<<"$output")
  printf 'ARGAND_ISA=%s: %s\n' "$*" "$output"
  return "$status"
}
export -f run

xargs -L 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'run "$@"' run <<END
avx512 --device ${ARGAND_TEST_DEVICE:-opencl}
avx512 --compiled
avx512 --backend eigen --layout strided
avx512 --backend reference
avx512 --layout planar --check-meta
avx512 --layout interleaved --check-meta
avx512 --layout strided --check-meta
avx512 --rounding upward
avx2 --layout interleaved
portable --layout planar
END
