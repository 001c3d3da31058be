// Writes docs/ops.md from the registry, or with --check fails if the page differs from that.

#include <fstream>
#include <iostream>
#include <sstream>

#include "argand/dispatch/registry.h"

namespace argand {
namespace {

constexpr const char* introduction = R"(# Ops

Every op of the default registry. `aten::add.Tensor` is `ag::add` in C++ and `ag::call("aten::add.Tensor", {a, b})` by
name; `aten::special_`, `aten::fft_`, `aten::linalg_` and `argand::signal_` ops are in `ag::special`, `ag::fft`,
`ag::linalg` and `ag::signal`, and `argand::fft_` ones in `ag::fft` too. Arguments after `*` go in a struct, as in `var(w, {1}, {.keepdim = true})`.
So do all the optional ones of `ag::signal` but for `convolve`, `correlate` and `unwrap`, and of `centered_fft` and `finite_difference`.
A result written `Tensor(a)` may be a view of the first argument, and an op whose name ends in `_` changes its first argument and returns it.

The last column says how the `cpu` backend serves complex input:

| entry | meaning |
| --- | --- |
| kernel | A complex kernel. Other backends take the op's rule or decomposition, if it has one. |
| simple rule | The real op on each plane. |
| binary-linear rule | re with re, and im with im. |
| binary-nonlinear rule | Four real products, or two if one operand is real. |
| custom rule | A formula over real ops. |
| decomposition | The same body as for real input, so it takes complex input if the ops that it calls do. |
| refused | It throws, and says what to use instead. |

This page is generated from the registry by `cmake --build build --target ops_page`.
)";

std::string complex_route(const OpEntry& op) {
  const Route route = op.route(Backend::get("cpu"), true);
  if (route.is_kernel()) return "kernel";
  if (route.kind == Route::Kind::decomposition) return "decomposition";
  if (route.kind == Route::Kind::none) return "refused";
  switch (route.rule_kind()) {
    case RuleKind::simple: return "simple rule";
    case RuleKind::binary_linear: return "binary-linear rule";
    case RuleKind::binary_nonlinear: return "binary-nonlinear rule";
    case RuleKind::custom: return "custom rule";
    default: return "refused";
  }
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::string_view("|*<_").find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

// A table for each namespace. Neighbours that differ only in their schemas share a row.
std::string page() {
  std::string text = introduction;
  std::string space;
  std::string row_end;
  for (const OpEntry& op : default_registry()) {
    const std::size_t colons = op.name().find("::");
    const std::string end = " | " + escaped(op.doc()) + " | " + complex_route(op) + " |\n";
    const bool opens_table = space != op.name().substr(0, colons);
    if (opens_table || end != row_end) {
      text += std::exchange(row_end, end);
      space = op.name().substr(0, colons);
      text +=
          opens_table ? "\n## " + space + "\n\n| op | what it gives | complex input |\n| --- | --- | --- |\n| " : "| ";
    } else {
      text += "<br>";
    }
    text += "`" + op.schema().text().substr(colons + 2) + "`";
  }
  return text + row_end;
}

}  // namespace
}  // namespace argand

int main(int argc, char** argv) {
  const bool checks = argc == 3 && std::string_view(argv[1]) == "--check";
  if (argc != 2 && !checks) {
    std::cerr << "usage: argand_ops_page [--check] FILE\n";
    return 2;
  }
  const char* const path = argv[argc - 1];
  if (!checks) {
    if (std::ofstream(path) << argand::page() << std::flush) return 0;
    std::cerr << "cannot write " << path << '\n';
    return 1;
  }
  std::ostringstream found;
  found << std::ifstream(path).rdbuf();
  if (found.str() == argand::page()) return 0;
  std::cerr << path << " is out of date; build the target ops_page to write it again\n";
  return 1;
}
