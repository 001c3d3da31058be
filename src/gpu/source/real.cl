// The real primitives that a device has no function for, or none that means the same. They are `real_` and the op's
// name.

// Some devices overflow a little early, so the top of the range is reduced by ln 2, in two parts.
static Wide real_exp(Wide x) {
  const Wide y = exp(x > 709 ? x - (Wide)0x1.62e42fefa4p-1 : x);
  return x > 709 ? 2 * fma(y, (Wide)0x1.8432a1b0e2634p-43, y) : y;
}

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
