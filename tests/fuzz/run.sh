#!/usr/bin/env bash
# run.sh [SECONDS [TARGET...]]: fuzzes each parser under ASan and UBSan, one on each core, by default for 60 seconds.
# Only the parsers and the dispatch layer, which reads schemas, are instrumented. The rest comes from the ordinary static
# library in ARGAND_BUILD_DIR (build). Corpora, logs and failing inputs stay in its folder fuzz; `fuzz/TARGET FILE` there
# replays an input.
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || targets=(npy npz sigmf archive cfl raw wav mat safetensors schema einsum)
build=${ARGAND_BUILD_DIR:-build}
out=$build/fuzz
[[ -f $build/src/libargand.a ]] || { echo "run.sh: $build/src/libargand.a is missing; run ./dev test first" >&2; exit 2; }
mkdir -p "$out"

compiler=(clang++ -std=c++20 -O1 -gline-tables-only "-fsanitize=fuzzer,address,undefined" -fno-sanitize-recover=all)
objects=()
for source in tests/fuzz/targets.cpp src/io/*.cpp "$build/src/layers/dispatch.cpp"; do
  objects+=("$out/$(basename "$source" .cpp).o")
  $(command -v ccache) "${compiler[@]}" -Iinclude -Isrc -x c++ -c "$source" -o "${objects[-1]}"
done
"${compiler[@]}" "${objects[@]}" "$build/src/libargand.a" -lfmt -lsleef -lz -o "$out/fuzzer"

fuzz() {
  local target=$1
  mkdir -p "$out/corpus/$target"
  ln -sf fuzzer "$out/$target"
  if ARGAND_FUZZ_CORPUS=$out/corpus/$target "$out/$target" "$out/corpus/$target" -max_total_time="$seconds" -max_len=4096 \
    -timeout=10 -artifact_prefix="$out/$target-" >"$out/$target.log" 2>&1; then
    echo "$target: $(grep DONE "$out/$target.log")"
  else
    echo "$target: FAILED; see $out/$target.log"
    return 1
  fi
}
export out seconds
export -f fuzz
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "$(getconf _NPROCESSORS_ONLN)" bash -c 'fuzz "$1"' fuzz
