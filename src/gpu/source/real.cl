// The real primitives that a device has no function for, or none that means the same. They are `real_` and the op's
// name.

static Wide real_ilogb(Wide x) { return x == 0 ? -infinity : isfinite(x) ? (Wide)ilogb(x) : fabs(x); }

static Wide real_ldexp(Wide x, Wide exponent) {
  if (exponent != exponent) return exponent;
  const Wide whole = trunc(exponent);
  const Wide scaled = ldexp(x, (int)fmax(fmin(whole, (Wide)4096), (Wide)-4096));
  return exponent == whole ? scaled : scaled * exp2(exponent - whole);
}

static Wide real_remainder(Wide a, Wide b) {
  const Wide rest = fmod(a, b);
  return rest == 0 ? copysign((Wide)0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

static Wide log_gamma(Wide x) { return lgamma(x); }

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
