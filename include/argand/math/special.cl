// Special functions of a real type `Wide`, in what C++, CUDA and OpenCL C have in common. The includer defines that
// type, `log_gamma`, and the constants `epsilon`, `infinity`, `not_a_number`, `pi`, `inverse_root_pi` and
// `euler_gamma`. Plain series and recurrences suffice where `Wide` is wider than the result: the spare digits absorb
// their rounding, and the spare range their overflow. From 20 on, the asymptotic series reach `epsilon`.

// The Bernoulli number B(2k), for k from 1 to 8.
static Wide bernoulli(int k) {
  const Wide numbers[] = {(Wide)1 / 6,  (Wide)-1 / 30,     (Wide)1 / 42, (Wide)-1 / 30,
                          (Wide)5 / 66, (Wide)-691 / 2730, (Wide)7 / 6,  (Wide)-3617 / 510};
  return numbers[k - 1];
}

static Wide positive_digamma(Wide x) {
  const Wide from_zero = x - 1.4616321449683622 - 9.549995429965697e-17;
  if (epsilon > 1e-17 && fabs(from_zero) < 0.05) {  // Taylor's series, where there are no spare digits to cancel.
    const Wide terms[] = {0.9676722454476212,   -0.4427631689835921,  0.258499760955651,   -0.16394270544240652,
                          0.10782405069126237,  -0.07219956125645471, 0.04880428816414311, -0.03316112647484736,
                          0.022597648232218104, -0.01542476590494896, 0.010538791616612175};
    Wide total = 0;
    for (int k = 10; k >= 0; --k) total = (total + terms[k]) * from_zero;
    return total;
  }
  Wide sum = 0;
  for (; x < 20; x += 2) sum += (2 * x + 1) / (x * (x + 1));  // Two terms for one division.
  const Wide inverse = 1 / x;
  Wide series = 0;
#pragma GCC unroll 8
  for (int k = 8; k >= 1; --k) series = (series + bernoulli(k) / (2 * k)) * (inverse * inverse);
  return log(x) - inverse / 2 - series - sum;
}

static Wide real_digamma(Wide x) {
  if (x == 0) return -1 / x;
  if (!(x < 0)) return positive_digamma(x);
  const Wide fraction = x - round(x);
  return fraction == 0 ? not_a_number : positive_digamma(1 - x) - pi / tan(pi * fraction);
}

static Wide real_erfcx(Wide x) {
  if (!(x >= 20)) return exp(x * x) * erfc(x);
  Wide sum = 1;
  for (int k = 12; k > 0; --k) sum = 1 - sum * (2 * k - 1) / (2 * x * x);
  return sum * inverse_root_pi / x;
}

// The x for which erfc(x) is `rest`, which is below 1/2.
static Wide inverse_erfc(Wide rest) {
  if (!(rest > 0)) return rest == 0 ? infinity : not_a_number;
  // Abramowitz and Stegun 26.2.23, good to 4.5e-4.
  const Wide t = sqrt(-2 * log(rest / 2));
  Wide x = (t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)))) /
           1.4142135623730951;
  for (int step = 0; step < 3; ++step) {  // Each of Halley's steps triples the digits.
    const Wide root = exp(x * x / 2);     // Far out, erfc itself would be subnormal.
    const Wide newton =
        (x < 20 ? (rest - erfc(x)) * root * root : rest * root * root - real_erfcx(x)) / (2 * inverse_root_pi);
    x -= newton / (1 + x * newton);
  }
  return x;
}

// exp(-|x|) times the modified Bessel function of order 0 or 1.
static Wide scaled_bessel_i(int order, Wide x) {
  const Wide size = fabs(x);
  const bool is_small = size < 25;
  Wide sum = 1;
  Wide term = 1;
  for (int k = 1; fabs(term) > epsilon * sum; ++k) {
    term *= is_small ? size * size / (4 * k * (k + order)) : ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size);
    sum += term;
  }
  const Wide value = is_small ? sum * exp(-size) * (order == 1 ? size / 2 : 1) : sum / sqrt(2 * pi) / sqrt(size);
  return order == 1 ? copysign(value, x) : value;
}

static Wide bessel_i(int order, Wide x) {
  if (isinf(x)) return order == 1 ? x : infinity;
  const Wide root = exp(fabs(x) / 2);
  return scaled_bessel_i(order, x) * root * root;
}

// The sum of (q + k)^-s over k = 0, 1, ... for a positive q, by the Euler-Maclaurin formula.
static Wide positive_zeta(Wide s, Wide q) {
  const Wide edge = q + 20;
  Wide term = pow(edge, -s);
  Wide sum = pow(edge, 1 - s) / (s - 1) + term / 2;
  term *= s / edge / 2;
  for (int k = 1; k <= 8 && term > 0; ++k) {
    sum += bernoulli(k) * term;
    term *= (s + 2 * k - 1) / edge * (s + 2 * k) / edge / ((2 * k + 1) * (2 * k + 2));
  }
  for (int k = 19; k >= 0; --k) sum += pow(q + k, -s);
  return sum;
}

static Wide real_zeta(Wide s, Wide q) {
  if (s == 1) return infinity;
  if (!(s > 1) || q != q) return not_a_number;
  if (q > 0) return positive_zeta(s, q);
  if (q == floor(q)) return infinity;
  if (s != floor(s) || isinf(s)) return not_a_number;
  const Wide mirror = fmod(s, (Wide)2) == 0 ? 1 : -1;  // The terms below zero mirror a difference of two sums.
  return positive_zeta(s, q - floor(q)) + mirror * positive_zeta(s, ceil(q) - q) - mirror * positive_zeta(s, 1 - q);
}

// t - 1 - log(t) for t = x / a, which cancels near 1.
static Wide log_deficit(Wide a, Wide x) {
  const Wide u = (x - a) / a;
  if (fabs(u) > (Wide)0.1) return u - log(x / a);
  Wide sum = 0;
  for (int k = 22; k >= 2; --k) sum = (Wide)1 / k - u * sum;
  return u * u * sum;
}

// x^a exp(-x) / gamma(a). For a large `a` Stirling's series takes out the terms that cancel.
static Wide gamma_weight(Wide a, Wide x) {
  if (a < 20) return exp(a * log(x) - x - log_gamma(a));
  Wide correction = 0;
  Wide power = a;
  for (int k = 1; k <= 8; ++k) correction += bernoulli(k) / (2 * k * (2 * k - 1)) * (power /= a * a);
  return sqrt(a / (2 * pi)) * exp(-a * log_deficit(a, x) - correction);
}

// Temme's uniform expansion (DLMF 8.12), for an `a` so large that the series would take thousands of terms.
static Wide tail_by_expansion(Wide a, Wide x, bool upper) {
  const Wide deficit = log_deficit(a, x);
  const Wide eta = copysign(sqrt(2 * deficit), x - a);
  if (fabs(eta) > (Wide)0.05) return upper == (eta < 0) ? 1 : 0;  // The smaller tail is under exp(-1250).
  const Wide c0 =
      (Wide)-1 / 3 +
      eta * ((Wide)1 / 12 +
             eta * ((Wide)-2 / 135 +
                    eta * ((Wide)1 / 864 + eta * ((Wide)1 / 2835 + eta * ((Wide)-139 / 777600 + eta / 25515)))));
  const Wide c1 = (Wide)-1 / 540 + eta * ((Wide)-1 / 288 + eta / 378);
  const Wide rest = exp(-a * deficit) / sqrt(2 * pi * a) * (c0 + c1 / a);
  const Wide z = eta * sqrt(a / 2);
  return upper ? erfc(z) / 2 + rest : erfc(-z) / 2 - rest;
}

// The upper tail for a below 1 and x below 2, where 1 - lower would cancel.
static Wide small_upper_tail(Wide a, Wide x) {
  Wide log_factorial = log_gamma(1 + a);
  if (a < (Wide)1e-3) {  // 1 + a has lost a's digits, so take the Taylor series.
    const Wide zetas[] = {pi * pi / 6, 1.2020569031595942, 1.0823232337111381, 1.03692775514337, 1.0173430619844492};
    Wide sum = 0;
    for (int k = 6; k >= 2; --k) sum = zetas[k - 2] / k - a * sum;
    log_factorial = a * (a * sum - euler_gamma);
  }
  Wide sum = 0;
  Wide term = 1;
  for (int n = 1; n < 30; ++n) sum += (term *= -x / n) / (a + n);
  const Wide exponent = a * log(x) - log_factorial;
  return -expm1(exponent) - a * exp(exponent) * sum;
}

// One of the regularised incomplete gamma functions, which add up to 1.
static Wide gamma_tail(Wide a, Wide x, bool upper) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || isinf(a)))) return not_a_number;
  if (a == 0 || isinf(x)) return upper ? 0 : 1;
  if (x == 0 || isinf(a)) return upper ? 1 : 0;
  if (a >= (Wide)1e6) return tail_by_expansion(a, x, upper);
  if (x < a + 1) {
    if (upper && a < 1) return small_upper_tail(a, x);
    Wide sum = 1;
    Wide term = 1;
    for (int n = 1; term > epsilon * sum; ++n) sum += term *= x / (a + n);
    const Wide lower = gamma_weight(a, x) * sum / a;
    return upper ? 1 - lower : lower;
  }
  // Legendre's continued fraction, by Lentz's method.
  Wide b = x + 1 - a;
  Wide c = infinity;
  Wide d = 1 / b;
  Wide fraction = d;
  for (int n = 1; n < 10000 && fabs(c * d - 1) > 2 * epsilon; ++n) {
    b += 2;
    d = 1 / (b + n * (a - n) * d);
    c = b + n * (a - n) / c;
    fraction *= c * d;
  }
  const Wide tail = gamma_weight(a, x) * fraction;
  return upper ? tail : 1 - tail;
}

static Wide real_igamma(Wide a, Wide x) { return gamma_tail(a, x, false); }

static Wide real_igammac(Wide a, Wide x) { return gamma_tail(a, x, true); }

static Wide real_i0(Wide x) { return bessel_i(0, x); }

static Wide real_i1(Wide x) { return bessel_i(1, x); }

static Wide real_i0e(Wide x) { return scaled_bessel_i(0, x); }

static Wide real_i1e(Wide x) { return scaled_bessel_i(1, x); }

static Wide real_spherical_bessel_j0(Wide x) { return x == 0 ? 1 : isinf(x) ? 0 : sin(x) / x; }

// The x for which erf(x) is `y` and erfc(abs(x)) is `rest`. Each of Halley's steps triples the digits.
static Wide inverse_erf(Wide y, Wide rest) {
  if (!(rest > 0.5f)) return copysign(inverse_erfc(rest), y);
  Wide x = y / (2 * inverse_root_pi);
  for (int step = 0; step < 3 && fabs(y) > epsilon; ++step) {
    const Wide newton = (erf(x) - y) / (2 * inverse_root_pi * exp(-x * x));
    x -= newton / (1 + x * newton);
  }
  return x;
}

static Wide real_erfinv(Wide y) { return inverse_erf(y, 1 - fabs(y)); }

static Wide real_ndtri(Wide p) { return sqrt((Wide)2) * inverse_erf(2 * p - 1, 2 * (p < 0.5f ? p : 1 - p)); }

// Of order 0 or 1. Below 25 it is Bessel's integral by the midpoint rule, whose error is about J64(x); above, Hankel's
// expansion (DLMF 10.17).
static Wide bessel_j(int order, Wide x) {
  const Wide size = fabs(x);
  if (isinf(x)) return 0;
  if (size < 25) {
    Wide sum = 0;
    for (int k = 0; k < 16; ++k) {
      const Wide sine = sin(pi * (2 * k + 1) / 64);
      sum += order == 0 ? cos(x * sine) : sin(x * sine) * sine;
    }
    return sum / 16;
  }
  Wide p = 1;
  Wide q = 0;
  Wide term = 1;
  for (int k = 1; k < 24; k += 2) {
    q += term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * size);
    p += term *= ((2 * k + 1) * (2 * k + 1) - 4 * order) / (8 * (k + 1) * size);
  }
  const Wide sum = sin(size) + cos(size);
  const Wide difference = sin(size) - cos(size);
  const Wide wave = order == 0 ? p * sum - q * difference : (p * difference + q * sum) * (x < 0 ? -1 : 1);
  return wave * inverse_root_pi / sqrt(size);
}

static Wide real_bessel_j0(Wide x) { return bessel_j(0, x); }

static Wide real_bessel_j1(Wide x) { return bessel_j(1, x); }
