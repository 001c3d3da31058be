#include "support/meta_check.h"

#include <typeinfo>

#include "argand/argand.h"
#include "support/layouts.h"

namespace argand::test {
namespace {

std::string summary(const Value& result) {
  std::string text = to_string(result);
  for (const Tensor& tensor : result.tensors()) {
    Dims steps = tensor.strides();  // Only those that are ever taken count.
    for (int64_t dim = 0; dim < tensor.dim(); ++dim)
      steps[dim] *= int64_t{tensor.numel() > 0 && tensor.shape()[dim] > 1};
    text += " strides " + to_string(steps);
  }
  return text;
}

std::string summary(const std::exception& error) { return std::string(typeid(error).name()) + " " + error.what(); }

std::string difference(const std::string& meta, const std::string& eager) {
  return meta == eager ? "" : "on meta tensors: " + meta + "; eagerly: " + eager;
}

}  // namespace

MetaCheck::MetaCheck(const OpEntry& op, const std::vector<Value>& args) {
  std::vector<Value> without_data;
  without_data.reserve(args.size());
  for (const Value& arg : args) without_data.push_back(map_tensors(arg, to_meta));
  try {
    const MetaScope scope;
    const Value result = op.call(without_data);
    outcome_ = summary(result);
    for (const Tensor& tensor : result.tensors()) outcome_ += tensor.is_meta() ? "" : " with data";
  } catch (const NoDataError&) {
    needs_data_ = true;
  } catch (const Error& error) {
    outcome_ = summary(error);
  }
}

std::string MetaCheck::compare(const Value& eager) const {
  return needs_data_ ? "" : difference(outcome_, summary(eager));
}

std::string MetaCheck::compare(const std::exception& eager) const {
  // Where a call has a second fault too, the meta call goes on to report that one.
  const bool unforeseeable = dynamic_cast<const DependsOnData*>(&eager) != nullptr;
  return needs_data_ || unforeseeable ? "" : difference(outcome_, summary(eager));
}

}  // namespace argand::test
