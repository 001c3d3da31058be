#include "replay/wire.h"

#include <algorithm>
#include <cmath>

#include "argand/argand.h"

namespace argand::test {
namespace {

using Json = nlohmann::json;

double read_number(const Json& json) {
  return json.is_string() ? std::stod(json.get<std::string>()) : json.get<double>();
}

Json write_number(double number) {
  if (std::isfinite(number)) return number;
  return std::isnan(number) ? "nan" : number > 0 ? "inf" : "-inf";
}

Tensor read_plane(const Json& numbers, const Dims& shape, DType dtype) {
  std::vector<double> reals;
  std::vector<int64_t> integers;
  for (const Json& number : numbers) {
    if (is_inexact(dtype)) {
      reals.push_back(read_number(number));
    } else {
      integers.push_back(number.is_boolean() ? int64_t{number.get<bool>()} : number.get<int64_t>());
    }
  }
  return reshape(is_inexact(dtype) ? tensor(reals, dtype) : tensor(integers, dtype), shape);
}

Json write_plane(const Tensor& plane) {
  if (plane.dtype() == DType::bool_) return plane.to_vector<bool>();
  if (is_integer(plane.dtype())) return plane.to_vector<int64_t>();
  Json numbers = Json::array();
  for (const double number : plane.to_vector<double>()) numbers.push_back(write_number(number));
  return numbers;
}

Tensor read_values(const Json& json) {
  const DeviceScope host{Device()};
  const DType dtype = dtype_from_string(json.at("dtype").get<std::string>());
  const Dims shape = json.at("shape").get<std::vector<int64_t>>();
  const Tensor re = read_plane(json.at("re"), shape, real_dtype(dtype));
  return is_complex(dtype) ? ComplexTensor(re, read_plane(json.at("im"), shape, real_dtype(dtype))) : re;
}

Tensor read_tensor(const Json& json, Layout layout) {
  return with_layout(read_values(json).to(DeviceScope::current()), layout);
}

Json write_tensor(const Tensor& tensor) {
  if (!tensor.defined()) return nullptr;
  Json json = {{"dtype", to_string(tensor.dtype())},
               {"shape", std::vector<int64_t>(tensor.shape().begin(), tensor.shape().end())},
               {"re", write_plane(real(tensor))}};
  if (tensor.is_complex()) json["im"] = write_plane(imag(tensor));
  return json;
}

Json write_scalar(const Scalar& number) {
  if (number.dtype() == DType::bool_) return number.to<bool>();
  if (number.dtype() == DType::int64) return number.to<int64_t>();
  const Json re = write_number(number.real().to<double>());
  if (number.is_complex()) return {{"complex", Json::array({re, write_number(number.imag().to<double>())})}};
  return re.is_string() ? Json{{"float", re}} : re;
}

}  // namespace

Value from_json(const Json& json, Layout layout) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    if (std::all_of(json.begin(), json.end(), [](const Json& item) { return item.is_number_integer(); })) {
      return Dims(json.get<std::vector<int64_t>>());
    }
    TensorList list;
    for (const Json& item : json) list.push_back(item.is_null() ? Tensor() : read_tensor(item, layout));
    return list;
  }
  if (json.contains("float")) return read_number(json["float"]);
  if (json.contains("complex"))
    return std::complex(read_number(json["complex"].at(0)), read_number(json["complex"].at(1)));
  if (json.contains("scalar_type")) return dtype_from_string(json["scalar_type"].get<std::string>());
  return read_tensor(json, layout);
}

Json to_json(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::scalar: return write_scalar(value.to<Scalar>());
    case Value::Kind::dtype: return {{"scalar_type", to_string(value.to<DType>())}};
    case Value::Kind::tensor: return write_tensor(value.to<Tensor>());
    case Value::Kind::ints: return std::vector<int64_t>(value.to<Dims>().begin(), value.to<Dims>().end());
    case Value::Kind::string: return value.to<std::string>();
    case Value::Kind::tensors: {
      Json list = Json::array();
      for (const Tensor& tensor : value.tensors()) list.push_back(write_tensor(tensor));
      return list;
    }
    default: return nullptr;
  }
}

}  // namespace argand::test
