#pragma once

// The C++ bindings, which MPI 3 removed, would need a library of their own.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#if __has_include(<mpi.h>)
#include <mpi.h>
#else
#error \
    "<argand/distributed.h> needs MPI: install libopenmpi-dev or another, and link MPI::MPI_CXX or compile with mpicxx"
#endif

#include <thread>

namespace argand::detail::mpi {

/// It yields, since MPI's own wait may spin on the core of the rank that it waits for.
inline void wait(MPI_Request& request) {
  for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done;)
    std::this_thread::yield();
}

/// Starts a nonblocking call, whose last parameter is its request, and waits for it.
template <class Start, class... Ts>
void complete(Start start, Ts... args) {
  MPI_Request request = MPI_REQUEST_NULL;
  start(args..., &request);
  wait(request);
}

}  // namespace argand::detail::mpi
