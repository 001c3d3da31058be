#pragma once

// The Schur form of a normalised matrix, by way of Hessenberg form and Francis's double-shift QR iteration (Golub and
// Van Loan, sections 7.4 and 7.5). Large complex blocks deflate early (Braman, Byers and Mathias, 2002).

#include "cpu/linalg/plane_rotation.h"
#include "cpu/linalg/reflectors.h"

namespace argand::cpu::linalg::schur {

// The eigenvalues of the 2 by 2 block [[a, b], [c, d]] that starts `block` are d + near, and d + far = a - near.
struct BlockOffsets {
  explicit BlockOffsets(Matrix<double> block) {
    const Complex half_gap = (get(block, 0, 0) - get(block, 1, 1)) / 2.0;
    const Complex b = get(block, 0, 1);
    const Complex c = get(block, 1, 0);
    // A power of two changes no bit, and keeps the squares in range.
    const double unit =
        std::ldexp(1.0, std::ilogb(pivot_size(half_gap) + std::sqrt(pivot_size(b)) * std::sqrt(pivot_size(c)) + tiny));
    const Complex gap = half_gap / unit;
    const Complex product = pivot_size(b) < pivot_size(c) ? b / unit * c : c / unit * b;
    const Complex root = std::sqrt(gap * gap + product / unit);
    far = (std::conj(gap) * root).real() < 0 ? gap - root : gap + root;
    near = far == 0.0 ? 0 : -product / far;
    far *= unit;
  }

  Complex far;
  Complex near;
};

// Overwrites `t` with Z^H T Z. `z` is zeros, or null if it is not wanted.
inline void reduce_to_hessenberg(Matrix<double> t, Matrix<double> z, int64_t n) {
  Reflectors<double> q(n - 1, n - 1, t.im);
  for (int64_t k = 0; k + 1 < n; ++k) {
    set(t, k + 1, k, q.append(t.at(k + 1, k)));
    fill(t.at(k + 2, k), n - k - 2, 1, 0.0);
    q.apply(k, k + 1, t.at(1, k + 1), n - k - 1, true);
    q.apply_from_right(k, t.at(0, 1), n);
  }
  if (!z.re) return;
  add_to_diagonal(z, n, 1.0);
  q.apply(z.at(1, 0), n);
}

// For the Schur form Z T Z^H of a window that `link` joins to the rows above, moves the eigenvalues that the link still
// reaches to the front, and gives their number.
inline int64_t keep_linked(Matrix<double> t, Matrix<double> z, int64_t n, Complex link) {
  int64_t linked = 0;
  for (int64_t last = n - 1; last >= linked;) {
    if (pivot_size(link * get(z, 0, last)) <= std::max(tiny, epsilon * pivot_size(get(t, last, last)))) {
      --last;
      continue;
    }
    for (int64_t k = last - 1; k >= linked; --k) {
      const Complex upper = get(t, k, k);
      const Complex lower = get(t, k + 1, k + 1);
      rotate_block(t, z, n, k, PlaneRotation(get(t, k, k + 1), lower - upper));
      set(t, k, k, lower);
      set(t, k + 1, k + 1, upper);
    }
    ++linked;
  }
  return linked;
}

// a = a v, or a conj(v), for a square v.
inline void multiply_by(Matrix<double> a, int64_t rows, Matrix<double> v, int64_t n, bool conjugated = false) {
  const Workspace<double> product(rows, n, true);
  gemm<double>({.m = rows, .n = n, .k = n, .a = a, .b = v, .c = product, .conjugate_b = conjugated});
  copy<double>(product, a, rows, n);
}

// A = Z T Z^H. A real matrix stays real until its 2 by 2 blocks are split, so its real eigenvalues are exactly real.
class Schur {
 public:
  // Both matrices are complex. `z` is null if only T's diagonal is wanted.
  Schur(Matrix<double> t, Matrix<double> z, int64_t n, bool is_real)
      : t_(is_real ? t.real() : t),
        z_(is_real ? z.real() : z),
        n_(n),
        far_rows_(n, n > stretch ? stretch + 2 : 0, !is_real),
        late_(z_, n) {
    reduce_to_hessenberg(t_, z_, n);
    converged = iterate();
    late_.apply();
    t_ = t;
    z_ = z;
    for (int64_t k = 0; converged && k + 1 < n; ++k) {
      if (at(k + 1, k) != 0.0) split_block(k, is_real);
    }
  }

  bool converged;

 private:
  // The steps of a sweep that reach the parts of T away from the diagonal together, where vectors can rotate them.
  static constexpr int64_t stretch = 12;

  static constexpr int64_t least_for_window = 64;

  Complex at(int64_t row, int64_t column) const { return get(t_, row, column); }

  // Whether the element left of diagonal k can go. The test of Ahues and Tisseur (1997) keeps small eigenvalues
  // accurate, but rounding noise may never meet it, so it loosens with the `stalls`.
  bool is_negligible(int64_t k, int stalls) const {
    const double size = pivot_size(at(k, k - 1));
    if (size <= (stalls > 5 ? epsilon : tiny)) return true;
    const double own = pivot_size(at(k, k));
    double beside = pivot_size(at(k - 1, k - 1)) + own;
    if (beside == 0 || stalls > 1) {
      beside += (k > 1 ? pivot_size(at(k - 1, k - 2)) : 0) + (k + 1 < n_ ? pivot_size(at(k + 1, k)) : 0);
    }
    if (size > epsilon * beside) return false;
    // Dropping it moves the eigenvalue at k by about size * above / gap.
    const double above = pivot_size(at(k - 1, k));
    const double gap = pivot_size(at(k - 1, k - 1) - at(k, k));
    const double total = std::max(size, above) + std::max(own, gap);
    const double product = std::min(size, above) * (std::max(size, above) / total);
    return stalls > 1 || product <= std::max(tiny, epsilon * std::min(own, gap) * (std::max(own, gap) / total));
  }

  // Leaves blocks of at most 2 by 2 on the diagonal.
  bool iterate() {
    constexpr int patience = 10;
    int sweeps = 0;  // Since the last block came off.
    for (int64_t high = n_ - 1; high > 1;) {
      int64_t low = high;
      while (low > 0 && !is_negligible(low, sweeps / patience)) --low;
      if (low > 0) set(t_, low, low - 1, 0);
      if (high - low < 2) {
        high = low - 1;
        sweeps = 0;
      } else {
        if (++sweeps > 30 * std::max<int64_t>(n_, patience)) return false;
        if (t_.im && high - low >= least_for_window && sweeps < patience && deflate_and_sweep(low, high)) continue;
        const auto [far, near] = BlockOffsets(t_.at(high - 1, high - 1));
        const bool is_stalled = sweeps % patience == 0;
        const Complex shift = is_stalled ? unusual_shift(high, sweeps) : at(high, high) + near;
        sweep(low, high, shift, !t_.im ? std::conj(shift) : is_stalled ? shift : at(high, high) + far);
      }
    }
    if (n_ > 1 && pivot_size(at(1, 0)) <= tiny) set(t_, 1, 0, 0);
    return true;
  }

  // The Schur form of a window at the bottom shows eigenvalues that have converged long before the subdiagonal does.
  // Its other eigenvalues are the next shifts. Gives false, and changes nothing, if there is no such form.
  bool deflate_and_sweep(int64_t low, int64_t high) {
    const int64_t size = std::clamp<int64_t>((high - low) / 10, 16, least_for_window);
    const int64_t first = high + 1 - size;
    const Complex link = at(first, first - 1);
    const Workspace<double> bordered(size + 1, size + 1, true);
    const Workspace<double> v(size, size, true);
    const Matrix<double> window = bordered.at(1, 1);
    copy(t_.at(first, first), window, size, size);
    if (!Schur(window, v, size, false).converged) return false;
    const int64_t linked = keep_linked(window, v, size, link);
    const Buffer<Complex> shifts(size);
    for (int64_t k = 0; k < linked; ++k) shifts[k] = get(window, k, k);
    if (linked < size) {
      for (int64_t k = 0; k < linked; ++k) set<double>(bordered, k + 1, 0, link * std::conj(get<double>(v, 0, k)));
      const Workspace<double> q(size + 1, size + 1, true);
      reduce_to_hessenberg(bordered, q, size + 1);
      multiply_by(v, size, q.at(1, 1), size);
      copy(bordered.at(1, 0), t_.at(first, first - 1), size, size + 1);
      multiply_by(t_.at(low, first), first - low, v, size);
      if (z_.re) {
        late_.apply();
        multiply_by(z_.at(0, first), n_, v, size);
        multiply_by(t_.at(0, first), low, v, size);
        multiply_by(t_.at(first, high + 1).transposed(), n_ - high - 1, v, size, true);
      }
    }
    // A window that gave much is likely to give more.
    const int64_t wanted = 5 * (size - linked) > size ? 0 : std::min(linked, size * 2 / 3);
    for (int64_t k = 0; k + 1 < wanted && at(low + 1, low) != 0.0; k += 2)
      sweep(low, first + linked - 1, shifts[k], shifts[k + 1]);
    return true;
  }

  // Breaks the symmetry of matrices such as cyclic permutations, on which the usual shift makes no progress.
  Complex unusual_shift(int64_t high, double angle) const {
    return at(high, high) + std::polar(pivot_size(at(high, high - 1)) + pivot_size(at(high - 1, high - 2)), angle);
  }

  // Two QR steps at once: by `shift` and `second`, which for a real matrix is its conjugate.
  void sweep(int64_t low, int64_t high, Complex shift, Complex second) {
    const Complex first_gap = at(low, low) - shift;
    const double scale = pivot_size(first_gap) + pivot_size(at(low + 1, low));  // So that no product underflows.
    const Complex below = at(low + 1, low) / scale;
    Complex x = first_gap / scale * (at(low, low) - second) + at(low, low + 1) * below;
    Complex y = below * (first_gap + (at(low + 1, low + 1) - second));
    Complex z = below * at(low + 2, low + 1);
    const int64_t top = z_.re ? 0 : low;
    const int64_t end = z_.re ? n_ : high + 1;
    for (int64_t first = low; first < high; first += stretch) {
      const int64_t last = std::min(first + stretch, high);
      const int64_t rows = std::min(last + 1, high) + 1 - first;
      const int64_t far = end - (first + rows) >= 8 && n_ > stretch ? end - (first + rows) : 0;
      Mixing<double> of_rows[2 * stretch];
      Mixing<double> of_columns[2 * stretch];
      int64_t count = 0;
      for (int64_t k = first; k < last; ++k) {
        const bool has_third_row = k + 2 <= high;
        if (k > low) {
          x = at(k, k - 1);
          y = at(k + 1, k - 1);
          z = has_third_row ? at(k + 2, k - 1) : 0;
        }
        const PlaneRotation lower(y, z);
        const PlaneRotation upper(x, lower.image);
        const int64_t before = count;
        for (int64_t row = k + int64_t{has_third_row}; row >= k; --row, ++count) {
          of_rows[count] = (row == k ? upper : lower).of_rows(row - first);
          of_columns[count] = (row == k ? upper : lower).of_columns(row);
        }
        mix(t_.at(first, k).transposed(), end - far - k, of_rows + before, count - before);
        mix(t_.at(first, 0), std::min(k + 3, high) + 1 - first, of_columns + before, count - before);
        if (k == low) continue;
        set(t_, k, k - 1, upper.image);
        set(t_, k + 1, k - 1, 0);
        if (has_third_row) set(t_, k + 2, k - 1, 0);
      }
      mix(t_.at(top, 0), first - top, of_columns, count);
      late_.add(of_columns, count);
      if (far == 0) continue;
      const Matrix<double> far_part = t_.at(first, end - far).transposed();
      copy<double>(far_part, far_rows_, far, rows);
      mix(far_rows_, far, of_rows, count);
      copy<double>(far_rows_, far_part, far, rows);
    }
  }

  // Makes a 2 by 2 block triangular, by rotating its eigenvector onto the first axis.
  void split_block(int64_t k, bool is_real) {
    auto [far, near] = BlockOffsets(t_.at(k, k));
    const bool is_pair = is_real && far.imag() != 0;
    if (is_pair) far.imag(std::abs(far.imag()));
    // Unlike the rotation, these lose no small eigenvalue beside a large one.
    const Complex first = is_pair ? at(k + 1, k + 1) + far : at(k, k) - near;
    const Complex second = is_pair ? std::conj(first) : at(k + 1, k + 1) + near;
    if (z_.re) rotate_block(t_, z_, n_, k, PlaneRotation(far, at(k + 1, k)));
    set(t_, k + 1, k, 0);
    set(t_, k, k, first);
    set(t_, k + 1, k + 1, second);
  }

  Matrix<double> t_;
  Matrix<double> z_;
  int64_t n_;
  Workspace<double> far_rows_;
  LateMixings late_;
};

}  // namespace argand::cpu::linalg::schur
