#pragma once

#include "model/benchmark.hpp"

namespace toofast {

/// The benchmark with each expression replaced by its value in the benchmark's own scope, whose
/// names are marked as they are used. Plain numbers stay as they were typed, so they lose no
/// digit. Throws `InputError`.
Benchmark with_values(Benchmark benchmark);

/// `part`, a view of `whole`, as the value of a parameter: a number, an expression in `scope`, or
/// a word such as `float4`. Throws `InputError`.
NamedValue read_named_value(std::string name, std::string_view whole, std::string_view part,
                            Scope& scope);

}  // namespace toofast
