#pragma once

#include <cmath>
#include <vector>

#include "argand/decomp/linalg_solve.h"
#include "argand/decomp/product.h"
#include "argand/decomp/reduction.h"
#include "argand/ops/pointwise.h"

namespace argand::detail {

using OptionalName = std::optional<std::string>;

inline TensorList all_rounded_to(TensorList results, DType dtype) {
  for (Tensor& result : results) result = rounded_to(result, dtype);
  return results;
}

inline TensorList eigh_decomp(const Tensor& a, const std::string& triangle, bool compute_v) {
  const bool upper = triangle == "U" || triangle == "u";
  ARGAND_CHECK(upper || triangle == "L" || triangle == "l", ValueError, "UPLO is '{}', but must be L or U", triangle);
  check_square(a);
  const auto [values, vectors] = prims::eigh(upper ? mH(factorisable(a)) : factorisable(a), compute_v);
  return all_rounded_to({values, vectors}, a.dtype());
}

inline TensorList eig_decomp(const Tensor& a, bool compute_v) {
  const auto [values, vectors] = prims::eig(factorisable(a), compute_v);
  return all_rounded_to({values, vectors}, a.dtype());
}

inline void check_no_driver(const OptionalName& driver) {
  ARGAND_CHECK(!driver, ValueError, "driver is '{}', but the SVD has only one method; leave it out", *driver);
}

/// The largest of the norms or singular values along the last dimension, or 0 if there are none.
inline Tensor largest_or_zero(const Tensor& sizes) { return sizes.size(-1) > 0 ? amax(sizes, -1) : sum(sizes, -1); }

/// Which singular values, or eigenvalues, of `a` count as nonzero.
inline Tensor significant(const Tensor& values, const Tensor& a, std::optional<double> atol,
                          std::optional<double> rtol) {
  ARGAND_CHECK(!std::isnan(atol.value_or(0)) && !std::isnan(rtol.value_or(0)), ValueError,
               "a tolerance is NaN, but must be a number");
  const double epsilon = working_epsilon(values.dtype());
  const double usual = atol.value_or(0) > 0 ? 0 : epsilon * static_cast<double>(std::max(a.size(-2), a.size(-1)));
  const Tensor sizes = abs(values);
  return (sizes > unsqueeze(largest_or_zero(sizes), -1) * rtol.value_or(usual)) & (sizes > atol.value_or(0));
}

/// `matrix` with each row divided by its entry of `values`, or zeroed where that is not `kept`.
inline Tensor rows_divided(const Tensor& matrix, const Tensor& values, const Tensor& kept) {
  return matrix / unsqueeze(where(kept, values, std::numeric_limits<double>::infinity()), -1);
}

inline Tensor pinv_decomp(const Tensor& self, std::optional<double> atol, std::optional<double> rtol, bool hermitian) {
  const Tensor a = factorisable(self);
  const auto from = [&](const Tensor& u, const Tensor& values, const Tensor& v) {
    return matmul(v, rows_divided(mH(u), values, significant(values, a, atol, rtol))).to(self.dtype());
  };
  if (hermitian) {
    const auto [values, vectors] = prims::eigh(a, true);
    return from(vectors, values, vectors);
  }
  const auto [u, values, vh] = prims::svd(a, {.full_matrices = false});
  return from(u, values, mH(vh));
}

inline Tensor matrix_rank_decomp(const Tensor& self, std::optional<double> atol, std::optional<double> rtol,
                                 bool hermitian) {
  const Tensor a = factorisable(self);
  return sum(significant(hermitian ? prims::eigh(a, false).eigenvalues : prims::svdvals(a), a, atol, rtol), -1);
}

inline TensorList lstsq_decomp(const Tensor& self, const Tensor& given, std::optional<double> rcond,
                               const OptionalName& chosen) {
  const std::string driver = chosen.value_or("gelsy");
  const bool gives_values = driver == "gelsd" || driver == "gelss";
  ARGAND_CHECK(gives_values || driver == "gelsy" || driver == "gels", ValueError,
               "driver is '{}', but must be gels, gelsy, gelsd or gelss", driver);
  check_matrices(self);
  const DType dtype = promote_types(self.dtype(), given.dtype());
  const bool vectors = holds_vectors(self, given);
  const Tensor a = factorisable(self.to(dtype));
  const Tensor b = factorisable((vectors ? unsqueeze(given, -1) : given).to(dtype));
  ARGAND_CHECK(b.size(-2) == a.size(-2), ShapeError, "the matrix is {}, so the right side needs {} rows, but it is {}",
               a.shape(), a.size(-2), given.shape());
  const auto [u, values, vh] = prims::svd(a, {.full_matrices = false});
  // As in LAPACK, a negative rcond asks for the default.
  const Tensor kept = significant(values, a, {}, rcond.value_or(0) < 0 ? std::nullopt : rcond);
  const Tensor x = matmul(mH(vh), rows_divided(matmul(mH(u), b), values, kept));
  const Tensor none = zeros({0}, real_dtype(dtype));
  const bool gives_residuals = driver != "gelsy" && a.size(-2) > a.size(-1);
  return {(vectors ? squeeze(x, -1) : x).to(dtype),
          gives_residuals ? rounded_to(sum(abs2(matmul(a, x) - b), -2), dtype) : none,
          driver == "gels" ? zeros({0}, DType::int64) : sum(kept, -1),
          gives_values ? rounded_to(values, dtype) : clone(none)};
}

/// `norm` of the matrices that two dimensions of `self` span.
template <class Norm>
Tensor norm_over(const Tensor& self, const Dims& dim, bool keepdim, std::optional<DType> given, const Norm& norm) {
  check_matrices(self);
  ARGAND_CHECK(dim.size() == 2, ValueError, "got dimensions {}, but a matrix norm needs two", dim);
  check_inexact(self.dtype());
  const DType dtype = given.value_or(self.dtype());
  ARGAND_CHECK(is_complex(dtype) == self.is_complex() && promote_types(dtype, self.dtype()) == dtype, TypeError,
               "dtype is {}, but must be {} or a wider one of its kind", dtype, self.dtype());
  const Dims dims = wrap_dims(dim, self.dim());
  const Tensor a = permute(read_as(self, compute_dtype(dtype)), concat(other_dims(dims, self.dim()), dims));
  return restore_dims(norm(a), reduced_dims(self, dims), keepdim).to(real_dtype(dtype));
}

inline Tensor matrix_norm_decomp(const Tensor& self, double ord, const Dims& dim, bool keepdim,
                                 std::optional<DType> dtype) {
  const double order = std::abs(ord);
  ARGAND_CHECK(order == 1 || order == 2 || std::isinf(order), ValueError,
               "the order is {}, but for a matrix must be 1, 2, inf, one of their negatives, fro or nuc", ord);
  return norm_over(self, dim, keepdim, dtype, [&](const Tensor& a) {
    const Tensor sizes = order == 2 ? prims::svdvals(a) : sum(abs(a), order == 1 ? -2 : -1);
    return ord > 0 ? largest_or_zero(sizes) : amin(sizes, -1);
  });
}

inline Tensor matrix_norm_named_decomp(const Tensor& self, const std::string& ord, const Dims& dim, bool keepdim,
                                       std::optional<DType> dtype) {
  ARGAND_CHECK(ord == "fro" || ord == "nuc", ValueError, "the order is '{}', but must be fro, nuc or a number", ord);
  return norm_over(self, dim, keepdim, dtype, [&](const Tensor& a) {
    return ord == "fro" ? linalg::vector_norm(a, 2, {-2, -1}) : sum(prims::svdvals(a), -1);
  });
}

inline Dims norm_dims(const Tensor& self, const OptionalDims& dim) {
  const Dims dims = dim.value_or(Dims::range(0, self.dim()));
  ARGAND_CHECK(dims.size() == 1 || dims.size() == 2, ShapeError,
               "got dimensions {} of shape {}, but needs one or two; vector_norm takes any number", dims, self.shape());
  return dims;
}

inline Tensor norm_decomp(const Tensor& self, const std::optional<Scalar>& ord, const OptionalDims& dim, bool keepdim,
                          std::optional<DType> dtype) {
  if (!ord && !dim) return linalg::vector_norm(self, 2, {}, keepdim, dtype);
  const Dims dims = norm_dims(self, dim);
  if (ord && dims.size() == 2) return linalg::matrix_norm(self, *ord, dims, keepdim, dtype);
  return linalg::vector_norm(self, ord.value_or(2), dims, keepdim, dtype);
}

/// norm(a) norm(inv(a)), which is infinite for a singular matrix.
template <class Order>
Tensor cond_by_inverse(const Tensor& self, const Order& ord) {
  const Tensor a = factorisable(self);
  const Tensor size = linalg::matrix_norm(a, ord);
  const auto [inverse, info] = linalg::inv_ex(a);
  const Tensor product = size * linalg::matrix_norm(inverse, ord);
  return rounded_to(where(isnan(product) & !isnan(size), std::numeric_limits<double>::infinity(), product),
                    self.dtype());
}

inline Tensor cond_by_values(const Tensor& self, bool inverted) {
  const Tensor values = prims::svdvals(factorisable(self));
  if (values.size(-1) == 0) return rounded_to(sum(values, -1), self.dtype());
  const Tensor largest = select(values, -1, 0);
  const Tensor smallest = select(values, -1, -1);
  const Tensor nonzero = where(largest == 0, 1, largest);  // A zero matrix is singular too.
  return rounded_to(inverted ? smallest / nonzero : nonzero / smallest, self.dtype());
}

inline Tensor matrix_power_decomp(const Tensor& self, int64_t n) {
  check_square(self);
  if (n == 0 || n == 1) return clone(n == 0 ? identity_like(self) : self);
  Tensor square = n < 0 ? linalg::inv(factorisable(self)) : in_compute_dtype(self);
  Tensor product;
  for (auto rest = n < 0 ? -static_cast<std::uint64_t>(n) : static_cast<std::uint64_t>(n); rest > 0; rest /= 2) {
    if (rest % 2 == 1) product = product.defined() ? matmul(product, square) : square;
    if (rest > 1) square = matmul(square, square);
  }
  return product.to(self.dtype());
}

/// The order comes from the classic dynamic programme over runs of the chain.
inline Tensor multi_dot_decomp(const TensorList& tensors) {
  const std::size_t count = tensors.size();
  ARGAND_CHECK(count >= 2, ValueError, "got {} tensors, but needs at least two", count);
  const DType dtype = joint_dtype(tensors);
  std::vector<double> sides = {tensors[0].dim() == 2 ? static_cast<double>(tensors[0].size(0)) : 1};
  for (std::size_t i = 0; i < count; ++i) {
    const bool is_last = i + 1 == count;
    ARGAND_CHECK(tensors[i].dim() == 2 || (tensors[i].dim() == 1 && (i == 0 || is_last)), ShapeError,
                 "tensor {} has shape {}, but must be a matrix, or a vector at either end", i, tensors[i].shape());
    sides.push_back(is_last && tensors[i].dim() == 1 ? 1 : static_cast<double>(tensors[i].size(-1)));
  }
  std::vector<double> costs(count * count);
  std::vector<std::size_t> cuts(count * count);
  for (std::size_t last = 1; last < count; ++last) {
    for (std::size_t first = last; first-- > 0;) {
      for (std::size_t cut = first; cut < last; ++cut) {
        const double cost = costs[first * count + cut] + costs[(cut + 1) * count + last] +
                            sides[first] * sides[cut + 1] * sides[last + 1];
        if (cut > first && cost >= costs[first * count + last]) continue;
        costs[first * count + last] = cost;
        cuts[first * count + last] = cut;
      }
    }
  }
  const auto product = [&](const auto& self, std::size_t first, std::size_t last) -> Tensor {
    if (first == last) return in_precision(tensors[first], compute_dtype(dtype));
    const Tensor left = self(self, first, cuts[first * count + last]);
    return matmul(left, self(self, cuts[first * count + last] + 1, last));
  };
  return product(product, 0, count - 1).to(dtype);
}

inline Tensor cross_decomp(const Tensor& self, const Tensor& other, int64_t dim) {
  ARGAND_CHECK(self.dim() == other.dim() && self.dim() > 0 && self.size(dim) == 3 && other.size(dim) == 3, ShapeError,
               "got shapes {} and {}, but needs equal ranks and size 3 in dimension {}", self.shape(), other.shape(),
               dim);
  const TensorList a = unbind(in_compute_dtype(self), dim);
  const TensorList b = unbind(in_compute_dtype(other), dim);
  const DType dtype = promote_types(self.dtype(), other.dtype());
  const auto minor = [&](std::size_t i, std::size_t j) { return a[i] * b[j] - a[j] * b[i]; };
  return stack({minor(1, 2), minor(2, 0), minor(0, 1)}, dim).to(dtype);
}

inline Tensor vander_decomp(const Tensor& given, std::optional<int64_t> count) {
  const Tensor x = with_a_dim(given);
  const int64_t columns = count.value_or(x.size(-1));
  ARGAND_CHECK(columns >= 0, ValueError, "N is {}, but must not be negative", columns);
  return cumprod(where(arange(columns) == 0, true, unsqueeze(x, -1)), -1);
}

inline Tensor vecdot_decomp(const Tensor& x, const Tensor& y, int64_t dim) {
  const DType dtype = result_type(x, y);
  return sum(conj(in_compute_dtype(x)) * in_compute_dtype(y), dim).to(dtype);
}

inline void add_linalg_decompositions(const Decomposer& decompose) {
  decompose(op::linalg_qr, [](const Tensor& a, const std::string& mode) {
    const auto [q, r] = prims::qr(factorisable(a), mode);
    return all_rounded_to({q, r}, a.dtype());
  });
  decompose(op::linalg_eigh, [](const Tensor& a, const std::string& uplo) { return eigh_decomp(a, uplo, true); });
  decompose(op::linalg_eigvalsh,
            [](const Tensor& a, const std::string& uplo) { return eigh_decomp(a, uplo, false)[0]; });
  decompose(op::linalg_eig, [](const Tensor& a) { return eig_decomp(a, true); });
  decompose(op::linalg_eigvals, [](const Tensor& a) { return eig_decomp(a, false)[0]; });
  decompose(op::linalg_svd, [](const Tensor& a, bool full_matrices, const OptionalName& driver) {
    check_no_driver(driver);
    const auto [u, values, vh] = prims::svd(factorisable(a), {full_matrices});
    return all_rounded_to({u, values, vh}, a.dtype());
  });
  decompose(op::linalg_svdvals, [](const Tensor& a, const OptionalName& driver) {
    check_no_driver(driver);
    return rounded_to(prims::svdvals(factorisable(a)), a.dtype());
  });
  decompose(op::linalg_pinv, pinv_decomp);
  decompose(op::linalg_matrix_rank, matrix_rank_decomp);
  decompose(op::linalg_lstsq, lstsq_decomp);
  decompose(op::linalg_cond, [](const Tensor& self, std::optional<double> p) {
    return std::abs(p.value_or(2)) == 2 ? cond_by_values(self, p == -2) : cond_by_inverse(self, *p);
  });
  decompose(op::linalg_cond_named, cond_by_inverse<std::string>);
  decompose(op::linalg_matrix_norm, by_slabs(matrix_norm_decomp));
  decompose(op::linalg_matrix_norm_named, matrix_norm_named_decomp);
  decompose(op::linalg_norm, norm_decomp);
  decompose(op::linalg_norm_named, [](const Tensor& self, const std::string& ord, const OptionalDims& dim, bool keepdim,
                                      std::optional<DType> dtype) {
    return matrix_norm_named_decomp(self, ord, norm_dims(self, dim), keepdim, dtype);
  });
  decompose(op::linalg_matrix_exp, [](const Tensor& a) { return prims::matrix_exp(factorisable(a)).to(a.dtype()); });
  decompose(op::linalg_matrix_power, matrix_power_decomp);
  decompose(op::linalg_multi_dot, multi_dot_decomp);
  decompose(op::linalg_vecdot, by_slabs(vecdot_decomp, 2));
  decompose(op::linalg_cross, cross_decomp);
  decompose(op::linalg_vander, vander_decomp);
}

}  // namespace argand::detail
