#pragma once

// The texts of the kernels that eliminate. A work item has a matrix, whose element is `A(i, j)`, to be changed by
// `SET`.

namespace argand::gpu::elimination {

/// After a typedef of `Real`, one of these defines `Number`, and its elements of tensors `GET` and `PUT`.
inline constexpr const char* real_numbers = R"(typedef Real Number;
#define GET(name, at) name[at]
#define PUT(name, at, z) name[at] = (z)
static Number filled_with(Real x) { return x; }
static Number from_real(Real x) { return x; }
static Real real_part(Number z) { return z; }
static Real size_of(Number z) { return fabs(z); }
static Number conjugate(Number z) { return z; }
static Number either(bool is_first, Number a, Number b) { return is_first ? a : b; }
static Number less_product(Number total, Number a, Number b) { return fma(-a, b, total); }
static Number over(Number z, Number pivot) { return z / pivot; }
)";

/// The quotient is Smith's, which has no square to overflow.
inline constexpr const char* complex_numbers = R"(typedef struct { Real re, im; } Number;
static Number number(Real re, Real im) { Number z; z.re = re; z.im = im; return z; }
#define GET(name, at) number(name[at], name##_im[at])
#define PUT(name, at, z) { const Number put = z; name[at] = put.re; name##_im[at] = put.im; }
static Number filled_with(Real x) { return number(x, x); }
static Number from_real(Real x) { return number(x, 0); }
static Real real_part(Number z) { return z.re; }
static Real size_of(Number z) { return fabs(z.re) + fabs(z.im); }
static Number conjugate(Number z) { return number(z.re, -z.im); }
static Number either(bool is_first, Number a, Number b) { return number(is_first ? a.re : b.re, is_first ? a.im : b.im); }
static Number less_product(Number total, Number a, Number b) {
  return number(fma(a.im, b.im, fma(-a.re, b.re, total.re)), fma(-a.im, b.re, fma(-a.re, b.im, total.im)));
}
static Number over(Number z, Number pivot) {
  const bool turns = fabs(pivot.im) > fabs(pivot.re);
  const Number n = either(turns, number(z.im, -z.re), z), d = either(turns, number(pivot.im, -pivot.re), pivot);
  const Real slope = d.im / d.re, size = fma(d.im, slope, d.re);
  return number(fma(n.im, slope, n.re) / size, fma(-n.re, slope, n.im) / size);
}
)";

/// For `rows` and `columns` that are constants. Every index is then one too, so that the matrix needs no memory.
inline constexpr const char* in_registers =
    R"(#define FOR(i, first, end) UNROLL for (int i = 0; i < columns + rows; ++i) if (i >= (first) && i < (end))
#define A(i, j) m[i][j]
#define SET(i, j, z) m[i][j] = (z)
#define ONLY_IF(condition)
  Number m[rows][columns];
)";

inline constexpr const char* in_the_result = R"(#define FOR(i, first, end) for (int i = first; i < (end); ++i)
#define A(i, j) GET(out, (i) * out_row + (j) * out_column)
#define SET(i, j, z) PUT(out, (i) * out_row + (j) * out_column, z)
#define ONLY_IF(condition) if (condition)
)";

/// It fills the first `width` columns.
inline constexpr const char* load = R"(  int status = 0;
  FOR(i, 0, rows) FOR(j, 0, width) SET(i, j, GET(a, i * a_row + j * a_column));
)";

/// By partial pivoting. Only in a square matrix does every NaN reach a pivot.
inline constexpr const char* lu = R"(  const int steps = rows < width ? rows : width;
  FOR(k, 0, steps) {
    int best = k;
    Real largest = size_of(A(k, k));
    FOR(i, k + 1, rows) {
      const Real size = size_of(A(i, k));
      best = size > largest ? i : best;
      largest = size > largest ? size : largest;
    }
    KEEP_PIVOT;
    FOR(i, k + 1, rows) ONLY_IF(i == best) FOR(j, 0, columns) {
      const Number upper = A(k, j), lower = A(i, j);
      SET(k, j, either(i == best, lower, upper));
      SET(i, j, either(i == best, upper, lower));
    }
    if (status == 0 && (largest == 0 || !isfinite(largest))) status = k + 1;
    FOR(i, k + 1, rows) {
      const Number factor = either(largest == 0, A(i, k), over(A(i, k), A(k, k)));
      SET(i, k, factor);
      FOR(j, k + 1, columns) SET(i, j, less_product(A(i, j), factor, A(k, j)));
    }
  }
  if (rows != width && status == 0) FOR(i, 0, rows) FOR(j, 0, width) if (!isfinite(size_of(A(i, j)))) status = steps;
)";

/// A right side, as a last column. It has been eliminated with the rest.
inline constexpr const char* load_side = "  FOR(i, 0, rows) SET(i, width, GET(b, i * b_row));\n";
inline constexpr const char* solve_side = R"(  FOR(done, 0, rows) {
    const int k = rows - 1 - done;
    const Number x = over(A(k, width), A(k, k));
    FOR(i, 0, k) SET(i, width, less_product(A(i, width), A(i, k), x));
    PUT(out, k * out_row, either(status == 0, x, filled_with(not_a_number)));
  }
)";

inline constexpr const char* cholesky = R"(  FOR(k, 0, rows) {
    FOR(j, 0, k) FOR(i, k, rows) SET(i, k, less_product(A(i, k), conjugate(A(k, j)), A(i, j)));
    if (status == 0 && (real_part(A(k, k)) <= 0 || !isfinite(size_of(A(k, k))))) status = k + 1;
    const Number root = from_real(sqrt(real_part(A(k, k))));
    SET(k, k, root);
    FOR(i, k + 1, rows) SET(i, k, over(A(i, k), root));
  }
  FOR(i, 0, rows) FOR(j, 0, rows) {
    const Number entry = either(j <= i, A(i, j), from_real(0));
    PUT(out, i * out_row + j * out_column, either(status == 0, entry, filled_with(not_a_number)));
  }
)";

/// A work item has a right side. An upper triangle is a lower one backward, but its status counts from the top.
inline constexpr const char* substitute = R"(  int status = 0;
  FOR(i, 0, rows) {
    Number x = GET(b, i * b_row);
    FOR(k, 0, i) x = less_product(x, GET(a, i * a_row + k * a_column), A(k, 0));
    const Number pivot = GET(a, i * (a_row + a_column));
    SET(i, 0, either(is_unit, x, over(x, pivot)));
    const bool fails = !is_unit && (size_of(pivot) == 0 || !isfinite(size_of(pivot)));
    if (fails && (is_upper || status == 0)) status = is_upper ? rows - i : i + 1;
  }
  if (status != 0) FOR(i, 0, rows) SET(i, 0, filled_with(not_a_number));
)";

}  // namespace argand::gpu::elimination
