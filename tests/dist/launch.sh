#!/usr/bin/env bash
# Starts ranks on this machine alone, over shared memory and loopback, with a time limit.
# usage: launch.sh MPIEXEC RANKS PROGRAM [ARGUMENT...]
set -euo pipefail

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo UCX_TLS=self,sm
export OMPI_MCA_hwloc_base_binding_policy=${OMPI_MCA_hwloc_base_binding_policy:-none}
# The launcher of another MPI would start worlds of one rank each, so the programs compare this with theirs.
export ARGAND_TEST_RANKS=$2 ARGAND_NUM_THREADS=1
exec timeout --kill-after=10 "${ARGAND_TEST_SECONDS:-300}" "$1" -n "${@:2}"
