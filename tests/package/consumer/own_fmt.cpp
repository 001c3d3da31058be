// Both the consumer's fmt and the library's format a message.

#include <argand/argand.h>
#include <argand/core/check.h>
#include <argand/io/fmt.h>

int main() {
  namespace ag = argand;
  std::string text = fmt::format("{}", ag::ones({1}));
  for (const bool is_ours : {true, false}) {
    try {
      ARGAND_CHECK(!is_ours, ag::ShapeError, " got {} ", ag::Dims({1, 2}));
      ag::reshape(ag::ones({2}), {3});
    } catch (const ag::ShapeError& error) {
      text += error.what();
    }
  }
  std::cout << text << '\n';
  return text.starts_with("tensor([1.], dtype=float32) got [1, 2] aten::reshape: shape [3]") ? 0 : 1;
}
