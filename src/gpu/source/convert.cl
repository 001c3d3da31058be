// Conversions, with the results of core/half.h and core/element.h. `Wide` is the device's widest float.

static float float16_value(ushort bits) {
  const uint magnitude = (bits & 0x7fffu) << 13;
  const uint wide = magnitude >= 0x0f800000u ? magnitude | 0x7f800000u : bits_of(float_of(magnitude) * 0x1p112f);
  return float_of(wide | (bits & 0x8000u) << 16);
}

static ushort float16_bits(float value) {
  const uint magnitude = bits_of(value) & 0x7fffffffu;
  const uint sign = bits_of(value) >> 16 & 0x8000u;
  if (magnitude >= 0x47800000u) return sign | (magnitude > 0x7f800000u ? 0x7e00u : 0x7c00u);
  if (magnitude < 0x38800000u) return sign | (bits_of(float_of(magnitude) + 0.5f) - 0x3f000000u);
  return sign | (magnitude - 0x38000000u + 0xfffu + (magnitude >> 13 & 1u)) >> 13;
}

static float bfloat16_value(ushort bits) { return float_of((uint)bits << 16); }

static ushort bfloat16_bits(float value) {
  const uint wide = bits_of(value);
  return (value != value ? wide | 0x400000u : wide + 0x7fffu + (wide >> 16 & 1u)) >> 16;
}

static float narrow_to_odd(Wide value) {
  const float nearest = (float)value;
  if (nearest == value || value != value) return nearest;
  return float_of((bits_of(nearest) - (fabs((Wide)nearest) > fabs(value))) | 1u);
}

static long saturate(Wide value) {
  if (fabs(value) < 0x1p63f) return (long)value;
  return value > 0 ? 0x7fffffffffffffffL : value < 0 ? -0x7fffffffffffffffL - 1 : 0;
}

// All bits set is a NaN in both half formats.
static ushort next_half(ushort from, ushort toward, float x, float y) {
  if (x != x || y != y) return 0x7fffu;
  if (x == y) return toward;
  if (x == 0) return (toward & 0x8000u) | 1u;
  return (x < y) == (x > 0) ? from + 1 : from - 1;
}
