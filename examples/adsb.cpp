// Decodes aircraft transponder messages (ADS-B) from IQ samples at 2 MS/s: adsb [RECORDING | -]
// Without a file it hides messages in noise, and checks that it finds them.

#include <argand/argand.h>

#include <iostream>
#include <map>

#include "support/iq.h"

namespace ag = argand;
using namespace std::complex_literals;

namespace {

using Messages = std::map<int64_t, std::string>;  // In hexadecimal, by their first sample.

constexpr int64_t preamble = 16;
constexpr int64_t message_bits = 112;
constexpr int64_t message_samples = preamble + 2 * message_bits;
constexpr std::string_view digits = "0123456789ABCDEF";

// The message, if it is of downlink format 17 and the check polynomial divides it.
std::optional<std::string> checked(const std::vector<bool>& bits) {
  std::string hex;
  unsigned remainder = 0;
  unsigned recent = 0;
  for (std::size_t i = 0; i < bits.size(); ++i) {
    recent = recent << 1 | unsigned{bits[i]};
    remainder = remainder << 1 | unsigned{bits[i]};
    if (remainder >> 24) remainder ^= 0x1FFF409;
    if (i == 4 && recent != 17) return {};
    if (i % 4 == 3) hex += digits[recent % 16];
  }
  return remainder == 0 ? std::optional(hex) : std::nullopt;
}

Messages decode(const ag::Tensor& samples) {
  if (samples.numel() < message_samples) return {};
  // A view with a row for each place where a message could start.
  const ag::Tensor windows = ag::unfold(ag::abs2(samples), 0, message_samples, 1);
  const auto at = [&](int offset) { return ag::select(windows, 1, offset); };
  const ag::Tensor pulses = ag::amin(ag::stack({at(0), at(2), at(7), at(9)}), 0);
  const ag::Tensor gaps = ag::amax(ag::stack({at(4), at(5), at(11), at(12), at(13), at(14)}), 0);
  const ag::Tensor starts = ag::flatten(ag::nonzero(pulses > gaps));

  // A bit is 1 if the first half of its microsecond is the louder.
  const ag::Tensor candidates = windows[starts];
  const ag::Tensor bits = ag::slice(candidates, 1, preamble, {}, 2) > ag::slice(candidates, 1, preamble + 1, {}, 2);
  Messages found;
  for (int64_t i = 0; i < starts.numel(); ++i) {
    if (const auto message = checked(bits[i].to_vector<bool>())) found[starts[i].item<int64_t>()] = *message;
  }
  return found;
}

// Reads in overlapping blocks, so the recording may be larger than memory.
Messages decode(ag::SampleReader recording) {
  constexpr int64_t block = 1 << 18;
  // An RTL-SDR's zero is 127.5.
  const std::complex<double> offset = recording.metadata().datatype.ends_with("u8") ? (0.5 + 0.5i) / 128.0 : 0;
  Messages found;
  ag::Tensor samples = example::read_iq(recording, message_samples - 1);
  for (int64_t first = 0;; first += block) {
    const ag::Tensor next = example::read_iq(recording, block);
    if (next.numel() == 0) return found;
    samples = ag::cat({ag::slice(samples, 0, 1 - message_samples), next});
    for (const auto& [start, hex] : decode(samples + offset)) found[first + start] = hex;
  }
}

ag::Tensor transmit(const Messages& messages) {
  std::vector<float> keyed(20'000);
  for (const auto& [start, hex] : messages) {
    float* const pulses = keyed.data() + start;
    pulses[0] = pulses[2] = pulses[7] = pulses[9] = 1;
    for (std::size_t bit = 0; bit < message_bits; ++bit)
      pulses[preamble + 2 * bit + 1 - (digits.find(hex[bit / 4]) >> (3 - bit % 4)) % 2] = 1;
  }
  const ag::Tensor signal = ag::signal::Rotator(0.02)(ag::tensor(keyed));
  return signal + 0.15 * ag::randn_like(signal);
}

}  // namespace

int main(int argc, char** argv) try {
  ag::manual_seed(1);
  const Messages sent = {{500, "8D4840D6202CC371C32CE0576098"}, {19'760, "8D40621D58C382D690C8AC2863A7"}};
  const Messages found = argc > 1 ? decode(example::open_iq(argv[1])) : decode(transmit(sent));
  for (const auto& [start, hex] : found) std::cout << start << '\t' << hex << "\taircraft " << hex.substr(2, 6) << '\n';
  std::cout << found.size() << " messages\n";
  return argc > 1 || found == sent ? 0 : 1;
} catch (const ag::Error& error) {
  std::cerr << "adsb: " << error.what() << '\n';
  return 2;
}
