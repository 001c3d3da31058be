// A plugin with a private copy of Argand, linked in the plainest way. Its host hands it objects of another copy.

#include "argand/argand.h"

namespace ag = argand;

extern "C" {

void spectrum(ag::Tensor& x) { x = ag::abs2(ag::fft::fft(x)) + ag::sum(ag::zeros({1})); }
void add_one(const ag::Tensor& x) { x += 1; }
void draw(const ag::Generator& generator, ag::Tensor& x) { x = ag::rand({4}, {.generator = generator}); }
void extend(ag::Registry& registry) { registry.define("t::f() -> ()"); }
void call_op(const ag::OpEntry& op, ag::Tensor& x) { x = ag::dispatch(op, x); }
void call_compiled(const ag::Compiled<ag::Tensor(ag::Tensor)>& f, ag::Tensor& x) { x = f(x); }
}
