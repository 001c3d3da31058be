#!/usr/bin/env bash
# The slow part of the tests of ranks, on one MPI: check.sh MPIEXEC TESTS PYTHON_WITH_NUMPY
# ARGAND_CIRCUIT may name qsim's circuit_q24.
set -euo pipefail
here=$(dirname "$0")
launcher=$1 tests=$2

run() { "$here/launch.sh" "$launcher" "$1" "$tests" "${@:2}"; }

for ranks in 1 2 3 4 7; do ARGAND_TEST_MORE=${ARGAND_TEST_MORE:-5} run "$ranks"; done
ARGAND_TEST_DEVICE=${ARGAND_TEST_DEVICE:-opencl} run 3 --gtest_filter=Slow.PartsOnADevice
run 2 --gtest_filter=Slow.APartOfOver2To32Elements
"$3" -B "$here/with_numpy.py" "$launcher" "$tests"
if [[ -n ${ARGAND_CIRCUIT:-} ]]; then
  run 4 --gtest_filter=Slow.TheCircuitOf24Qubits
else
  echo "ARGAND_CIRCUIT is not set, so the circuit of 24 qubits was left out"
fi
