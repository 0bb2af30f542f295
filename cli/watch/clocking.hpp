#pragma once

#include "model/evidence.hpp"
#include "runner/watch/printed_spans.hpp"

namespace toofast {

/// How the program clocked the shape's launches, by the order of its reads and by what it printed.
Stopwatch stopwatch_of(const RecordedShape& shape, const PrintedFigures& figures,
                       const Claim& claim);

}  // namespace toofast
