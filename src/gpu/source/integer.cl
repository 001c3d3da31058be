// The integer primitives that are more than an expression. Their results wrap to the dtype.

static ulong magnitude_of(long a) { return a < 0 ? -(ulong)a : (ulong)a; }

static long integer_remainder(long a, long b) {
  const long rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static ulong integer_pow(long base, long exponent) {
  if (exponent < 0 && magnitude_of(base) != 1) return 0;
  ulong result = 1;
  for (ulong factor = base, bits = magnitude_of(exponent); bits != 0; factor *= factor, bits /= 2) {
    if (bits % 2 != 0) result *= factor;
  }
  return result;
}

static ulong integer_gcd(long a, long b) {
  ulong larger = magnitude_of(a);
  for (ulong smaller = magnitude_of(b); smaller != 0;) {
    const ulong rest = larger % smaller;
    larger = smaller;
    smaller = rest;
  }
  return larger;
}
