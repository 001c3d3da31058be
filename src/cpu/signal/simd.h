#pragma once

// What the signal tools ask of an instruction set.

#include "cpu/engine/matrix.h"

namespace argand::cpu {

/// No vector has more lanes. `filter`, `dots` and `rotate` round their count up to whole vectors, so their arrays need
/// room.
inline constexpr int64_t most_lanes = 16;

/// Output n is the sum of `width` samples from `sample_offsets[n]` times as many taps from `tap_offsets[n]`. All but
/// the last `length` of them are left out.
template <class T>
struct Dots {
  const int64_t* sample_offsets;
  const int64_t* tap_offsets;
  const T* blends;  ///< If there are any, how far each output is toward the one that the next `width` taps give.
  int64_t length;
  int64_t width;
};

template <class T>
struct SignalKernels {
  int64_t lanes;
  /// y[n] is the sum of taps[k] x[offsets[k] + n], in order of k for every n. All three are planar rows.
  void (*filter)(Matrix<const T> x, const int64_t* offsets, Matrix<const T> taps, int64_t tap_count, Matrix<T> y,
                 int64_t count);
  /// For real taps and `count` vectors, a multiple of 4: the nth of y is the sum of taps[k] times the (n step - k)th of
  /// x. Each column step leads from one entry to the next.
  void (*filter_vectors)(Matrix<const T> x, int64_t step, Matrix<const T> taps, int64_t tap_count, Matrix<T> y,
                         int64_t count);
  void (*dots)(const Dots<T>& dots, const T* x, const T* taps, T* y, int64_t count);
  /// z[n] *= (re + i im) table[n], on planar rows.
  void (*rotate)(Matrix<T> z, Matrix<const T> table, T re, T im, int64_t count);
};

/// Sections of one order, 2 or more. If the coefficients are complex, so are the state and the samples.
struct Cascade {
  Matrix<const double> coefficients;  ///< For each section b[0], then b[k] - a[k] b[0], and then a, whose first is 1.
  Matrix<double> state;               ///< [sections, order, lanes]
  int64_t sections;
  int64_t order;
};

/// The most real sections of order 2 that run at once.
inline constexpr int sections_together = 4;

/// Each filters `count` samples of every lane. A matrix has a row for each of two lanes, and `to` may be `from`.
struct RecursionKernels {
  void (*vectors)(const Cascade& cascade, Matrix<double> samples, int64_t count);  ///< [count, lanes], in place.
  void (*two_rows)(const Cascade& cascade, Matrix<double> samples, int64_t count);
  /// For sections that run at once. Where both rows of `to` are one, it gets the first.
  void (*pipeline)(const Cascade& cascade, Matrix<const float> from, Matrix<float> to, int64_t count);
};

ARGAND_PER_ISA(template <class T> SignalKernels<T> signal_kernels(); RecursionKernels recursion_kernels());

}  // namespace argand::cpu
