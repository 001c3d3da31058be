#include "eigen/kernels.h"

#ifdef ARGAND_HAS_EIGEN
#include "argand/backends/eigen/backend.h"
#endif

void argand::detail::add_eigen_backend([[maybe_unused]] Registry& registry) {
#ifdef ARGAND_HAS_EIGEN
  backends::eigen::add_kernels({registry, "eigen"});
#else
  Backend::define_failed("eigen", "this library was built without it; install Eigen, and set ARGAND_EIGEN_BACKEND");
#endif
}
