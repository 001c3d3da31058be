#pragma once

// einsum multiplies two operands at a time, each pair by one bmm.

#include <algorithm>
#include <cmath>
#include <utility>

#include "argand/decomp/helpers.h"
#include "argand/decomp/repeats.h"
#include "argand/ops/einsum.h"
#include "argand/ops/product.h"
#include "argand/ops/reduction.h"
#include "argand/ops/shape.h"

namespace argand::detail {

/// A label for each dimension of each operand and of the result. A letter's label is its code; the dimensions of
/// an ellipsis, counted from the last, follow all the letters.
class Equation {
 public:
  static constexpr int64_t first_dot = 'z' + 1;
  static constexpr int64_t label_count = first_dot + max_rank;

  Equation(const std::string& text, const TensorList& tensors) : text_(text) {
    int64_t dots = 0;
    for (const Tensor& tensor : tensors) {
      if (!inputs.empty() && !take(","))
        refuse(fmt::format("a comma and more subscripts, as there are {} operands", tensors.size()));
      const std::size_t start = at_;
      Dims labels = subscripts([](int64_t /*label*/) { return true; });
      const int64_t spare = tensor.dim() - labels.size();
      if (spare < 0 || (spare > 0 && ellipsis_at_ < 0)) {
        at_ = start;
        refuse(fmt::format("a subscript for each dimension of operand {}, which is {}", inputs.size(), tensor.shape()));
      }
      dots = std::max(dots, spare);
      inputs.push_back(with_dots(labels, spare));
      for (const int64_t label : labels) ++uses_[label];
    }
    if (take("->")) {
      const Dims labels = subscripts([&](int64_t label) { return std::exchange(uses_[label], 0) > 0; });
      output = with_dots(labels, ellipsis_at_ < 0 ? 0 : dots);
    } else {
      for (int64_t label = 0; label < first_dot; ++label) {
        if (uses_[label] == 1) output.push_back(label);
      }
      ellipsis_at_ = 0;
      output = with_dots(output, dots);
    }
    if (at_ < text_.size())
      refuse(take(",") ? fmt::format("no more subscripts, as there are {} operands", tensors.size())
                       : "a letter, one '...' in a term, a comma or '->'");
  }

  std::vector<Dims> inputs;
  Dims output;

 private:
  template <class Allowed>
  Dims subscripts(Allowed allowed) {
    Dims labels;
    for (ellipsis_at_ = -1;;) {
      if (ellipsis_at_ < 0 && take("...")) ellipsis_at_ = labels.size();
      take("");
      const char next = text_[at_];
      if (!(next >= 'a' && next <= 'z') && !(next >= 'A' && next <= 'Z')) break;
      if (!allowed(next)) refuse("a letter that an operand has, and the result only once");
      labels.push_back(text_[at_++]);
    }
    if (at_ < text_.size() && text_[at_] != ',' && text_[at_] != '-')
      refuse("a letter, one '...' in a term, a comma or '->'");
    return labels;
  }

  Dims with_dots(Dims labels, int64_t count) const {
    for (int64_t dot = 0; dot < count; ++dot) labels.insert(ellipsis_at_, first_dot + dot);
    return labels;
  }

  // Skips spaces, and then `expected` if it comes next.
  bool take(std::string_view expected) {
    at_ = std::min(text_.find_first_not_of(' ', at_), text_.size());
    const bool found = text_.compare(at_, expected.size(), expected) == 0;
    if (found) at_ += expected.size();
    return found;
  }

  [[noreturn]] void refuse(const std::string& expected) const {
    fail<ValueError>("malformed equation: expected {}\n  {}\n  {}^", expected, text_, std::string(at_, ' '));
  }

  const std::string& text_;
  std::size_t at_ = 0;
  int64_t ellipsis_at_ = -1;  // In the latest term; negative if it has none.
  Dims uses_ = Dims::filled(first_dot, 0);
};

/// The operands that are left to multiply.
class Contraction {
 public:
  Contraction(const Equation& equation, const TensorList& tensors, DType dtype) : output_(equation.output) {
    for (std::size_t i = 0; i < tensors.size(); ++i)
      add(distinct({in_precision(tensors[i], dtype), equation.inputs[i]}));
    for (const int64_t label : output_) ++uses_[label];
    for (Term& term : terms_) {
      Dims lone;
      for (int64_t dim = 0; dim < term.labels.size(); ++dim) {
        if (uses_[term.labels[dim]] == 1) lone.push_back(dim);
      }
      if (!lone.empty())
        term = {sum(term.tensor, lone, false, term.tensor.dtype()),
                pick(term.labels, other_dims(lone, term.labels.size()))};
    }
  }

  int64_t size() const { return std::ssize(terms_); }

  /// Of the pairs that share a label, if any do, the one whose product is smallest next to its factors.
  std::pair<int64_t, int64_t> cheapest_pair() const {
    std::pair<int64_t, int64_t> best;
    std::pair<bool, double> lowest{true, INFINITY};
    for (int64_t j = 1; j < size(); ++j) {
      for (int64_t i = 0; i < j; ++i) {
        const Roles roles = roles_in(term(i), term(j));
        const double growth = volume(roles.batch) * volume(roles.rows) * volume(roles.columns) -
                              volume(term(i).labels) - volume(term(j).labels);
        const std::pair cost{roles.batch.empty() && roles.summed.empty(), growth};
        if (cost >= lowest) continue;
        lowest = cost;
        best = {i, j};
      }
    }
    return best;
  }

  void multiply(int64_t i, int64_t j) {
    ARGAND_CHECK(i != j && std::min(i, j) >= 0 && std::max(i, j) < size(), ValueError,
                 "the path names operands {} and {}, but needs two different ones of the {} that are left", i, j,
                 size());
    const Term a = term(i);
    const Term b = term(j);
    const Roles roles = roles_in(a, b);
    const Tensor left = arranged(a, concat(concat(roles.batch, roles.rows), roles.summed));
    const Tensor right = arranged(b, concat(concat(roles.batch, roles.summed), roles.columns));
    const Dims labels = concat(concat(roles.batch, roles.rows), roles.columns);
    for (const int64_t label : concat(a.labels, b.labels)) --uses_[label];
    for (const int64_t at : {std::max(i, j), std::min(i, j)}) terms_.erase(terms_.begin() + at);
    // Dot products whose terms lie far apart are better taken side by side.
    const bool are_dots = roles.rows.empty() && roles.columns.empty() && !roles.batch.empty() && !roles.summed.empty();
    if (are_dots && is_inexact(left.dtype()) && !is_inflated(left) && !is_inflated(right) &&
        std::abs(left.stride(roles.batch.size() - 1)) < std::abs(left.stride(-1)))
      return add({sum(left * right, Dims::range(-roles.summed.size(), 0)), labels});
    add({grouped_product(left, right, roles.batch.size(), roles.summed.size()), labels});
  }

  /// The one operand that is left, as the equation wants it.
  Tensor result() const { return reshape(arranged(terms_[0], output_), pick(sizes_, output_)); }

 private:
  struct Term {
    Tensor tensor;
    Dims labels;
  };
  struct Roles {
    Dims batch;
    Dims rows;
    Dims summed;
    Dims columns;
  };

  const Term& term(int64_t at) const { return terms_[static_cast<std::size_t>(at)]; }

  void add(const Term& added) {
    for (const int64_t label : added.labels) ++uses_[label];
    terms_.push_back(added);
  }

  static int64_t position_of(int64_t label, const Dims& labels) {
    return std::ranges::find(labels, label) - labels.begin();
  }

  // Takes the diagonal where a label repeats, and drops sizes of 1, which broadcast.
  Term distinct(Term given) {
    for (int64_t dim = given.labels.size() - 1; dim > 0; --dim) {
      const int64_t first = position_of(given.labels[dim], given.labels);
      if (first == dim) continue;
      ARGAND_CHECK(given.tensor.size(first) == given.tensor.size(dim), ShapeError,
                   "subscript {} repeats in an operand with sizes {} and {}, but they must be equal",
                   name_of(given.labels[dim]), given.tensor.size(first), given.tensor.size(dim));
      given.tensor = movedim(diagonal(given.tensor, 0, first, dim), -1, first);
      given.labels.erase(dim);
    }
    Dims kept;
    for (int64_t dim = 0; dim < given.labels.size(); ++dim) {
      const int64_t length = given.tensor.size(dim);
      if (length == 1) continue;
      const int64_t known = std::exchange(sizes_[given.labels[dim]], length);
      ARGAND_CHECK(known == 1 || known == length, ShapeError,
                   "subscript {} has sizes {} and {}, but they must be equal or 1", name_of(given.labels[dim]), known,
                   length);
      kept.push_back(given.labels[dim]);
    }
    return {squeeze(given.tensor), kept};
  }

  static std::string name_of(int64_t label) {
    return label < Equation::first_dot ? std::string(1, static_cast<char>(label)) : "...";
  }

  Roles roles_in(const Term& a, const Term& b) const {
    Roles roles;
    for (const int64_t label : a.labels)
      (!b.labels.contains(label) ? roles.rows : uses_[label] > 2 ? roles.batch : roles.summed).push_back(label);
    for (const int64_t label : b.labels) {
      if (!a.labels.contains(label)) roles.columns.push_back(label);
    }
    return roles;
  }

  double volume(const Dims& labels) const {
    double product = 1;
    for (const int64_t label : labels) product *= static_cast<double>(sizes_[label]);
    return std::min(product, 1e100);
  }

  static Tensor arranged(const Term& given, const Dims& labels) {
    Dims order;
    for (const int64_t label : labels) {
      if (given.labels.contains(label)) order.push_back(position_of(label, given.labels));
    }
    return permute(given.tensor, order);
  }

  std::vector<Term> terms_;
  Dims output_;
  Dims sizes_ = Dims::filled(Equation::label_count, 1);
  Dims uses_ = Dims::filled(Equation::label_count, 0);  // By the terms and the output.
};

inline Tensor einsum_decomp(const std::string& text, const TensorList& tensors, const OptionalDims& path) {
  DType dtype = joint_dtype(tensors);
  ARGAND_CHECK(!path || path->size() == 2 * (std::ssize(tensors) - 1), ValueError,
               "path is {}, but {} operands need {} pairs", Dims(*path), tensors.size(), tensors.size() - 1);
  const Equation equation(text, tensors);
  const bool only_sums = tensors.size() == 1 && std::ranges::any_of(equation.inputs[0], [&](int64_t label) {
                           return !equation.output.contains(label);
                         });
  if (only_sums && !is_inexact(dtype)) dtype = DType::int64;  // As `sum` does, so that bytes do not wrap.
  Contraction work(equation, tensors, compute_dtype(dtype));
  for (int64_t at = 0; work.size() > 1; at += 2) {
    const auto [i, j] = path ? std::pair((*path)[at], (*path)[at + 1]) : work.cheapest_pair();
    work.multiply(i, j);
  }
  return to(work.result(), dtype, false, tensors.size() == 1);  // A lone operand may have only been viewed.
}

inline void add_einsum_decompositions(const Decomposer& decompose) { decompose(op::einsum, einsum_decomp); }

}  // namespace argand::detail
