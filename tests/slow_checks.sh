# shellcheck shell=bash disable=SC2154
# The checks of ./dev check, which sources this file. Each builds in a folder of its own, under the usual one.

checks=(released formats headers portable tables large gpu mpi old_cpus package sanitize threads soak newest aarch64 fuzz)
usual_build=$build

# Builds the tests and the runner in the folder NAME, with CMake OPTIONS.
build_tests() {
  build=$usual_build/$1
  configure -DARGAND_BUILD_BENCHMARKS=OFF -DARGAND_BUILD_EXAMPLES=OFF "${@:2}"
  cmake --build "$build" -j "$jobs" --target argand_tests argand_replay argand_soak -- -k 0
}

build_usual_tests() {
  configure
  cmake --build "$build" -j "$jobs" --target argand_tests
}

# The recorded op calls too, if ARGAND_CONFORMANCE names their folder.
conformance_if_given() {
  [[ -z ${ARGAND_CONFORMANCE:-} ]] || tests/conformance.sh "$ARGAND_CONFORMANCE" "$build/tests/argand_replay"
}

release=d280197

# Builds the project SOURCE in FOLDER, with CMake OPTIONS.
build_project() {
  cmake -S "$1" -B "$2" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "${@:3}" >/dev/null
  cmake --build "$2" -j "$jobs"
}

# The release's programs run on today's package, and the files that it saves open there.
check_released() {
  local folder=$usual_build/released
  configure
  cmake --build "$build" -j "$jobs" --target argand
  rm -rf "$folder/today" "$folder/saved"
  cmake --install "$build" --prefix "$folder/today" >/dev/null
  mkdir -p "$folder/source" "$folder/saved"
  git archive "$release" | tar -x -C "$folder/source"
  build_project "$folder/source" "$folder/library" -DARGAND_BUILD_{TESTS,EXAMPLES,BENCHMARKS}=OFF -DCMAKE_BUILD_TYPE=None -DARGAND_ISAS=
  cmake --install "$folder/library" --prefix "$folder/release" >/dev/null
  build_project tests/released "$folder/on-release" -DCMAKE_PREFIX_PATH="$folder/release"
  "$folder/on-release/stored" save "$folder/saved"
  build_project tests/released "$folder/on-today" -DCMAKE_PREFIX_PATH="$folder/today" -DRELEASE="$folder/source" -DSAVED="$folder/saved"
  ARGAND_CACHE_DIR=$build/kernels ctest --test-dir "$folder/on-today" --no-tests=error --output-on-failure -j "$jobs"
}

# Files go both ways between Argand and other programs, on the system's HDF5 and on the newest.
check_formats() {
  local python=$environments/formats
  configure
  conda_environment "$python" python=3.12 numpy scipy h5py safetensors ml_dtypes pillow libmatio
  cmake --build "$build" -j "$jobs" --target argand_convert
  PATH=$PATH:$python/bin "$python/bin/python" -B tests/io/other_programs.py "$build/tests/argand_convert"
  LD_LIBRARY_PATH=$python/lib PATH=$PATH:$python/bin "$python/bin/python" -B tests/io/other_programs.py "$build/tests/argand_convert"
}

# Every header and every file of bodies compiles alone, and the public ones after the macros of <windows.h>.
check_headers() {
  deps
  local compile=("${CXX:-g++}" -std=c++20 -fsyntax-only -x c++ -Iinclude -I/usr/include/eigen3 $(mpicxx.openmpi --showme:compile) -w)
  find include -type f ! -name '*.cl' -print0 | xargs -0 -n 1 -P "$jobs" "${compile[@]}"
  # The standard library and the others cope with the macros of <windows.h> in their own ways.
  printf '%s\n' '#include <bits/stdc++.h>' '#include <fmt/'{format,ranges}'.h>' '#include <Eigen/Dense>' \
    '#define '{min,max}'(a, b) !' '#define '{near,far,small,interface,IN,OUT,ERROR,DELETE,OPTIONAL,CONST}' !' \
    '#include <argand/'{argand,core/check,io/eigen,io/dlpack,io/fmt,io/span,implementation}'.h>' | "${compile[@]}" -
}

# Builds the header-only tests and runner in the folder NAME by the compiler COMMAND, and runs them through $runner.
header_only() {
  local folder=$usual_build/portable/$1 compile=("${@:2}" -std=c++20 -O2 -Wall -Wextra -Werror -Iinclude -Itests -pthread)
  mkdir -p "$folder"
  "${compile[@]}" ${windows:+-include windows.h} -c examples/header_only/argand.cpp -o "$folder/argand.o"
  "${compile[@]}" -O0 tests/header_only/main.cpp "$folder/argand.o" -o "$folder/tests.exe" ${link:-}
  ${runner:-} "$folder/tests.exe"
  [[ -n ${ARGAND_CONFORMANCE:-} ]] || return 0
  "${compile[@]}" -O0 tests/replay/*.cpp tests/support/meta_check.cpp "$folder/argand.o" -o "$folder/replay.exe" ${link:-}
  python3 -B "$ARGAND_CONFORMANCE/check.py" --runner "${runner:-} $folder/replay.exe" | tail -n 1
}

# The header-only mode by GCC, by Clang on libc++ and by MinGW-w64 under Wine, each on Eigen 3.4 and 5.
check_portable() {
  deps
  apt_install clang-16 libc++{,abi}-16-dev g++-mingw-w64-x86-64-posix wine wine64
  conda_environment "$environments/eigen" eigen=5
  # The system's other headers are not for MinGW.
  local eigen run runs status=0 others=$usual_build/portable/include
  mkdir -p "$others"
  ln -sf /usr/include/{fmt,nlohmann} "$others"
  export WINEPREFIX=$usual_build/portable/wine WINEDEBUG=-all
  for eigen in 3:/usr/include "5:$environments/eigen/include"; do
    local flags=(-isystem "${eigen#*:}/eigen3" -isystem "$others") name=eigen${eigen%%:*}
    runs=()
    (
      link=-lfmt header_only "gcc-$name" g++ -Wno-restrict "${flags[@]}"
      header_only "clang-$name" clang++-16 -stdlib=libc++ -DFMT_HEADER_ONLY "${flags[@]}"
    ) &
    runs+=($!)
    windows=1 runner=wine link=-static header_only "mingw-$name" x86_64-w64-mingw32-g++-posix -Wno-restrict -DFMT_HEADER_ONLY "${flags[@]}" &
    runs+=($!)
    for run in "${runs[@]}"; do wait "$run" || status=1; done
  done
  return "$status"
}

# Other projects' tables of right values, in each instruction set. tables.py says what their folder holds.
check_tables() {
  local isa folder=${ARGAND_TABLES:-../shared/outside}
  [[ -d $folder ]] || { echo "dev: set ARGAND_TABLES to the folder that tests/tables.py describes" >&2; exit 1; }
  configure
  cmake --build "$build" -j "$jobs" --target argand_replay
  for isa in portable avx2 avx512; do ARGAND_ISA=$isa python3 tests/tables.py "$build/tests/argand_replay" "$folder"; done
}

check_large() {
  build_usual_tests
  ARGAND_TEST_LARGE=1 ARGAND_TEST_CALLS=1000 ARGAND_TEST_GRAPHS=5000 ARGAND_TEST_JOBS=300 "$build/tests/argand_tests" \
    --gtest_filter='LargeTensor.*:InflatedViews.*:AnyCall.*:Random*.*TileByTile:RandomJobs.*Eigen'
}

# Every test, and every recorded call of ARGAND_CONFORMANCE, on ARGAND_TEST_DEVICE: by default CUDA's GPU, or else OpenCL's.
check_gpu() {
  local sanitizer status=0
  build_or_unpack argand_gpu_tests argand_replay
  export ARGAND_CACHE_DIR=$build/kernels POCL_WORK_GROUP_SPECIALIZATION=0
  if [[ -z ${ARGAND_TEST_DEVICE:-} ]]; then
    export ARGAND_TEST_DEVICE=cuda
    "$build/tests/argand_replay" --device cuda </dev/null 2>/dev/null || ARGAND_TEST_DEVICE=opencl
  fi
  ARGAND_TEST_LARGE=1 "$build/tests/argand_gpu_tests" --gtest_brief=1 || status=1
  if [[ $ARGAND_TEST_DEVICE == cuda ]] && sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer); then
    # Some tests make the driver refuse on purpose, or fork.
    "$sanitizer" --error-exitcode 1 --report-api-errors no "$build/tests/argand_gpu_tests" --gtest_brief=1 --gtest_filter='-*Forked*' || status=1
    "$sanitizer" --error-exitcode 1 --tool racecheck "$build/tests/argand_gpu_tests" --gtest_brief=1 \
      --gtest_filter='DeviceFft.*:DeviceChains.*:DeviceReductions.*:DeviceProducts.*' || status=1
  fi
  [[ -z ${ARGAND_CONFORMANCE:-} ]] || tests/conformance.sh "$ARGAND_CONFORMANCE" "$build/tests/argand_replay" device || status=1
  return "$status"
}

# More cases and larger ones on ranks, by Open MPI and by MPICH. The library has no part of either.
check_mpi() {
  apt_install libmpich-dev mpich
  lint_deps # For NumPy.
  configure
  cmake --build "$build" -j "$jobs" --target argand_dist_tests
  mpicxx.mpich -std=c++20 -Iinclude -Itests -I"$build/tests" tests/dist/main.cpp tests/support/allocations.cpp \
    "$build/src/libargand.a" -lgtest -lfmt -lsleef -lz -ldl -pthread -o "$build/tests/argand_mpich_tests"
  export ARGAND_CACHE_DIR=$build/kernels
  tests/dist/check.sh mpiexec.openmpi "$build/tests/argand_dist_tests" "$environments/lint/bin/python"
  tests/dist/check.sh mpiexec.mpich "$build/tests/argand_mpich_tests" "$environments/lint/bin/python"
}

# An emulator is slow, and can start neither a program of its own kind nor a thread after a fork. $lacking names more to leave out.
emulated_tests() {
  ARGAND_CXX=off "$@" --gtest_brief=1 --gtest_filter="-KernelCache.*:*WithACompiler:NewProcess.*:*Forked*:RealTime.*:Prepared.*:*HundredThousand*:*.Long*:*EveryLength*:${lacking:-}"
}

check_old_cpus() {
  apt_install qemu-user
  build_usual_tests
  for cpu in Nehalem Haswell; do emulated_tests qemu-x86_64 -cpu "$cpu" "$build/tests/argand_tests"; done
  # Without bmi1 the C library itself dies here.
  for feature in f16c fma bmi2 avx2 aes pclmulqdq; do
    ARGAND_CXX=off qemu-x86_64 -cpu "Haswell,-$feature" "$build/tests/argand_tests" --gtest_brief=1 --gtest_filter='Elementwise.*'
  done
}

# Builds tests/package/consumer in the folder NAME, with CMake OPTIONS, and runs it.
consume() {
  local folder=$usual_build/$1
  build_project tests/package/consumer "$folder" -DCMAKE_BUILD_TYPE=Release -DARGAND_SOURCE="$root" "${@:2}"
  ctest --test-dir "$folder" --no-tests=error --output-on-failure
}

# A shared library exports each public function of the static one, and nothing of the private namespaces or of others.
compare_exports() {
  names() { nm --defined-only "$@" | awk '$2 == "T" { print $3 }' | c++filt | sort -u; }
  local lacking extra
  lacking=$(comm -23 <(names "$1") <(names -D "$2") | grep -E '^argand::' | grep -Ev '::(detail|cpu|gpu|io|jit|math)::' || true)
  extra=$(nm -DC --defined-only "$2" | grep -P '^\w+ \w (?!.*argand::)|argand::(cpu|gpu|io|jit|math)::|Tracer|_decomp\(' || true)
  [[ -z $lacking$extra ]] || { printf 'dev: not exported:\n%s\nexported in vain:\n%s\n' "$lacking" "$extra" >&2; exit 1; }
}

check_package() {
  deps
  conda_environment "$environments/fmt" fmt=11
  local shared prefix nvcc folder=$usual_build/package own_fmt=-DOWN_FMT=$environments/fmt/include
  if ! nvcc=$(PATH=$PATH:/usr/local/cuda/bin command -v nvcc); then
    conda_environment "$environments/nvcc" cuda-nvcc-tools=13 cuda-nvcc-impl cuda-cudart-dev cuda-cudart-static
    nvcc=$environments/nvcc/bin/nvcc
  fi
  rm -rf "$folder"
  for shared in OFF ON; do
    local visibility=()
    [[ $shared == OFF ]] || visibility=(-DCMAKE_CXX_VISIBILITY_PRESET=hidden -DCMAKE_VISIBILITY_INLINES_HIDDEN=ON)
    consume "package/subdirectory-$shared" -DARGAND_FROM=subdirectory -DBUILD_SHARED_LIBS=$shared -DARGAND_INSTALL=ON "${visibility[@]}"
    prefix=$folder/prefix-$shared
    cmake --install "$folder/subdirectory-$shared" --prefix "$prefix" >/dev/null
    mv "$prefix" "$prefix-moved"
    consume "package/installed-$shared" -DCMAKE_PREFIX_PATH="$prefix-moved" -DCMAKE_CUDA_COMPILER="$nvcc"
    consume "package/fmt-first-$shared" -DCMAKE_PREFIX_PATH="$prefix-moved" "$own_fmt"
    consume "package/fmt-last-$shared" -DCMAKE_PREFIX_PATH="$prefix-moved" "$own_fmt" -DOWN_LAST=ON
  done
  compare_exports "$folder"/prefix-OFF-moved/lib*/libargand.a "$folder"/prefix-ON-moved/lib*/libargand.so
  consume package/git -DARGAND_FROM=git "$own_fmt" -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,Eigen3}=ON --no-warn-unused-cli
  # The headers alone ask for no other package.
  local without=(-DCMAKE_DISABLE_FIND_PACKAGE_{hwy,ArgandSleef,ZLIB,nlohmann_json}=ON --no-warn-unused-cli -DHEADERS=ON)
  consume package/headers-git -DARGAND_FROM=git "${without[@]}"
  consume package/headers-installed -DCMAKE_PREFIX_PATH="$folder/prefix-OFF-moved" "${without[@]}"
  build_project . "$folder/headers-only" -DARGAND_HEADERS_ONLY=ON "${without[@]}"
  cmake --install "$folder/headers-only" --prefix "$folder/prefix-headers" >/dev/null
  consume package/headers-alone -DCMAKE_PREFIX_PATH="$folder/prefix-headers" "${without[@]}"
  cmake --install "$folder/git" --prefix "$folder/unasked" >/dev/null
  [[ ! -e $folder/unasked ]] || { echo "dev: as a subproject Argand installed files" >&2; exit 1; }
}

# Builds in the folder NAME with Clang's SANITIZERS and CMake OPTIONS.
build_sanitized() {
  apt_install clang-14 libclang-rt-14-dev
  local isas=avx2
  if grep -q avx512vl /proc/cpuinfo; then isas+=';avx512'; fi
  build_tests "$1" -DCMAKE_CXX_COMPILER=clang++-14 -DCMAKE_BUILD_TYPE=None -DARGAND_ISAS="$isas" \
    -DCMAKE_CXX_FLAGS="-fsanitize=$2 -fno-sanitize-recover=all -gline-tables-only -DARGAND_SANITIZED" "${@:3}"
}

build_for_addresses() {
  build_sanitized sanitize address,undefined
  export ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
  echo leak:libpocl >"$build/leaks" # It loses 16 bytes when it first generates code.
  export LSAN_OPTIONS=suppressions=$build/leaks:print_suppressions=0
}

build_for_threads() {
  # The tests and this sanitizer both replace operator new. The sanitizer comes first, and is kept.
  build_sanitized threads thread -DCMAKE_EXE_LINKER_FLAGS=-Wl,--allow-multiple-definition
}

check_sanitize() {
  build_for_addresses
  local covered=() # Without AVX-512, the run for that has all the tests of AVX2.
  grep -q avx512vl /proc/cpuinfo || covered=(-E unit_avx2)
  ARGAND_TEST_CALLS=100 ctest --test-dir "$build" --output-on-failure -j "$jobs" -R '^unit_' "${covered[@]}"
  conformance_if_given
}

check_threads() {
  build_for_threads
  "$build/tests/argand_tests" --gtest_brief=1 --gtest_filter='*Thread*:-*Forked*'
}

# Ten minutes, under both sanitizers and under none at once. Only the last lets its forked children call ops.
check_soak() {
  local folder run runs=() status=0
  configure
  cmake --build "$build" -j "$jobs" --target argand_soak
  build_for_threads
  build_for_addresses
  for folder in . threads sanitize; do
    ARGAND_CACHE_DIR=$usual_build/kernels TSAN_OPTIONS=halt_on_error=1 "$usual_build/$folder/tests/host/argand_soak" 600 2>&1 | sed -u "s|^|$folder: |" &
    runs+=($!)
  done
  for run in "${runs[@]}"; do wait "$run" || status=1; done
  return "$status"
}

# A shared library, by conda-forge's newest Clang on its newest dependencies.
check_newest() {
  conda_packages+=(clangxx)
  ARGAND_DEPS=conda build_tests newest -DCMAKE_CXX_COMPILER=clang++ -DBUILD_SHARED_LIBS=ON
  ARGAND_CXX=clang++ ctest --test-dir "$build" --output-on-failure -j "$jobs" -R '^unit_'
}

# Debian's libraries for Arm are unpacked beside the build, since some cannot be installed next to the machine's own.
check_aarch64() {
  apt_install g++-aarch64-linux-gnu qemu-user
  local sysroot=$usual_build/aarch64-root
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$sysroot/lists"
    -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o APT::Sandbox::User=root)
  if [[ ! -d $sysroot/usr ]]; then
    mkdir -p "$sysroot/lists/partial"
    "${apt[@]}" update
    (cd "$sysroot" && "${apt[@]}" download libfmt{-dev,9} libhwy{-dev,1} libsleef{-dev,3} zlib1g{-dev,} libg{test,mock}-dev libdlpack-dev &&
      for package in *.deb; do dpkg-deb --extract "$package" .; done)
    ln -sf "$sysroot"/lib/*/libz.so.1 "$sysroot/usr/lib/aarch64-linux-gnu/libz.so"
  fi
  build_tests aarch64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
    -DCMAKE_PREFIX_PATH="$sysroot/usr" -DCMAKE_CXX_FLAGS=-Wno-psabi
  local lacking='Containers.*:Hdf5.*:SigmfArchive.*' # HDF5 and libarchive are not unpacked.
  emulated_tests qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$sysroot/lib/aarch64-linux-gnu" "$build/tests/argand_tests"
}

check_fuzz() {
  apt_install clang libclang-rt-14-dev
  build_usual_tests
  tests/fuzz/run.sh 600
}

run_checks() {
  local name
  if [[ ${1:-} == list ]]; then printf '%s\n' "${checks[@]}" && return; fi
  (($#)) || set -- "${checks[@]}"
  for name in "$@"; do
    [[ " ${checks[*]} " == *" $name "* ]] || { echo "dev: there is no check '$name'; there are: ${checks[*]}" >&2; exit 2; }
  done
  for name in "$@"; do
    ("check_$name")
    echo "dev: check $name passed"
  done
}
