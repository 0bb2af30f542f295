#pragma once

#include "formats/pen.hpp"
#include "model/finding.hpp"

namespace toofast {

/// A finding in the manner of rustc, with excerpts read from its files. Where a file cannot be
/// read, its labels are listed by line.
void write_diagnostic(const Finding& finding, Pen& pen);

}  // namespace toofast
