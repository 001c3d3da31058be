#pragma once

// What a backend on the host's memory would otherwise have to write itself.

#include "argand/backend/writers.h"
#include "argand/core/element.h"
#include "argand/core/float_mode.h"
#include "argand/core/shape.h"

namespace argand::backend {

/// `visit_plane_type(dtype, f)` calls `f(T{})` with the C++ type of one plane.
using detail::visit_plane_type;
/// `convert<To>(element)` is the conversion that `to` makes.
using detail::convert;
/// `wrap_dim(dim, rank)` resolves a negative dimension.
using detail::wrap_dim;
/// `may_overlap(a, b)` tells whether two tensors may share an element, and `write_clobbers(out, input)` whether an
/// elementwise loop that writes `out` could change an element of `input` before it reads that.
using detail::may_overlap;
using detail::write_clobbers;
/// While one lives, this thread does not flush subnormal numbers to zero.
using detail::KeepingSubnormals;

/// The dimensions that a reduction's `dims` stand for, in ascending order.
Dims reduced_dims(const Tensor& input, const OptionalDims& dims);

/// One element of a primitive that a C library may lack, or have with too large an error: the gamma, Bessel and zeta
/// functions, `sin`, `cos`, `tan`, `erfcx`, `erfinv`, `ndtri` and `nextafter`. The operands are numbers of `dtype`.
double special_function(Fn fn, DType dtype, double a, double b = 0);

/// std::fma, but also with a C library whose own rounds twice.
float fused_multiply_add(float a, float b, float c);
double fused_multiply_add(double a, double b, double c);

// The errors that elements cause, in the words of every backend.

/// For a position that is not from `lowest` up to `size`.
[[noreturn]] void refuse_position(int64_t position, int64_t lowest, int64_t size);
[[noreturn]] void refuse_zero_divisor();

enum class MatrixFault : std::uint8_t { not_finite, singular, singular_triangle, indefinite, not_converged };
/// For the matrix at the row-major `index` of the batch of `a`. `pivot` counts from 1.
[[noreturn]] void refuse_matrix(const Tensor& a, int64_t index, MatrixFault fault, int64_t pivot = 0);

}  // namespace argand::backend
