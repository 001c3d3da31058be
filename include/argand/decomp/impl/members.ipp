// The members of Tensor that call ops, indexing aside.

#include "argand/decomp/helpers.h"
#include "argand/dispatch/mode.h"
#include "argand/ops/literal.h"
#include "argand/prims/elementwise_plan.h"
#include "argand/prims/shape.h"

namespace argand {

Tensor& Tensor::operator=(const Tensor& source) && {
  copy_(*this, source);
  return *this;
}

Tensor& Tensor::operator=(const Scalar& value) && {
  fill_(*this, value);
  return *this;
}

Tensor Tensor::to(DType dtype) const { return dtype == this->dtype() ? *this : argand::to(*this, dtype); }

Tensor Tensor::to(const Device& device) const {
  return device == this->device() ? *this : prims::device_put(*this, false, device);
}

Scalar Tensor::only_element() const { return argand::item(*this); }

void Tensor::copy_out(void* destination, DType dtype) const {
  detail::check_has_data(*this, "to_vector()");
  ARGAND_CHECK(!is_complex() || argand::is_complex(dtype), TypeError,
               "a vector of {} cannot hold {}; ask for std::complex, or take real() or abs() first", dtype,
               detail::describe(*this));
  copy_(detail::borrow_blob(destination, dtype, false, shape(), {}, {}), *this);
}

ComplexTensor::ComplexTensor(const Tensor& re, const Tensor& im) {
  const DType dtype = complex_dtype(re.dtype());
  ARGAND_CHECK(re.dtype() == im.dtype() && real_dtype(dtype) == re.dtype(), TypeError,
               "re is {} and im {}, but both must be float16, both float32 or both float64", re.dtype(), im.dtype());
  ARGAND_CHECK(re.shape() == im.shape(), ShapeError,
               "re has shape {} and im {}, but they must be equal; complex(re, im) broadcasts", re.shape(), im.shape());
  ARGAND_CHECK(re.device() == im.device(), ValueError,
               "re is on {} and im on {}, but they must be on one device; move one with to()", re.device().name(),
               im.device().name());
  bool same_steps = re.is_meta() == im.is_meta();
  for (int64_t dim = 0; dim < re.dim(); ++dim)
    same_steps &= re.shape()[dim] == 1 || re.strides()[dim] == im.strides()[dim];
  Tensor& self = *this;
  self = same_steps ? detail::make_tensor(re.shape(), re.strides(), dtype, re.impl().planes[0], im.impl().planes[0])
                    : complex(re, im);
}

namespace detail {

Literal::Literal(const Scalar& number, int /*tag*/) : values{number} {}

Literal::Literal(std::initializer_list<Literal> rows) {
  for (const Literal& row : rows) {
    ARGAND_CHECK(row.shape == rows.begin()->shape, ShapeError,
                 "a literal has rows of shapes {} and {}, but they must be equal", rows.begin()->shape, row.shape);
    values.insert(values.end(), row.values.begin(), row.values.end());
  }
  shape = concat(rows.size(), rows.size() > 0 ? rows.begin()->shape : Dims());
}

Tensor from_literal(const Literal& literal, std::optional<DType> given) {
  Promotion promotion;
  for (const Scalar& value : literal.values) promotion.add(value);
  const DType dtype = given.value_or(literal.values.empty() ? DType::float32 : promotion.result());
  Tensor result = make_tensor(literal.shape, dtype);
  int64_t at = 0;
  for (const Scalar& value : literal.values) {
    ARGAND_CHECK(!is_integer(dtype) || fits_in(value, dtype), ValueError, "{} does not fit in {}; use a wider dtype",
                 value, dtype);
    write_element(plane_data(result) + at, dtype, is_complex(dtype) ? value.real() : value);
    if (is_complex(dtype)) write_element(plane_data(result, 1) + at, dtype, value.imag());
    at += plane_size(dtype);
  }
  // A traced function may write to it, and gets it afresh at each call.
  return (MetaScope::active() ? clone(result) : result).to(DeviceScope::current());
}

}  // namespace detail
}  // namespace argand
