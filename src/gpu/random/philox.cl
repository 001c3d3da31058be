// The stream of backend/random.h.

// Half of the 16 bytes of a counter.
static ulong philox(ulong seed, ulong counter, bool second) {
  uint a = (uint)counter;
  uint b = (uint)(counter >> 32);
  uint c = 0;
  uint d = 0;
  for (uint turn = 0; turn < 10; ++turn) {
    const ulong from_a = a * 0xd2511f53UL;
    const ulong from_c = c * 0xcd9e8d57UL;
    a = (uint)(from_c >> 32) ^ b ^ ((uint)seed + turn * 0x9e3779b9u);
    c = (uint)(from_a >> 32) ^ d ^ ((uint)(seed >> 32) + turn * 0xbb67ae85u);
    b = (uint)from_c;
    d = (uint)from_a;
  }
  return second ? c | (ulong)d << 32 : a | (ulong)b << 32;
}

// The leading `digits` bits of the element at `place`, where each takes `width` bits.
static long random_bits(ulong seed, ulong counter, long place, int width, int digits) {
  const long bit = place * width;
  return philox(seed, counter + bit / 128, bit / 64 % 2 != 0) << (64 - width - bit % 64) >> (64 - digits);
}

// A 128-bit fraction times the range.
static ulong random_below(ulong seed, ulong counter, ulong range) {
  const ulong high = philox(seed, counter, true);
  const ulong middle = range * high;
  return mul_hi(range, high) + (middle + mul_hi(range, philox(seed, counter, false)) < middle);
}
