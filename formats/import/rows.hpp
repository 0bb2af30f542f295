#pragma once

#include <optional>

#include "formats/import/import.hpp"

namespace toofast::importing {

/// A row's figures as the file has them. 0 stands for one that it lacks.
struct Figures {
  double bytes_per_second = 0;
  double bytes = 0;
  double flops_per_second = 0;
  double flops = 0;
  double seconds = 0;
  double working_set = 0;
};

/// Whether a figure is a number, above zero, and in a range where products of figures are too.
bool is_usable(double figure);
std::optional<uint64_t> as_count(double figure);

/// Completes the figures and adds the row, or lists it as not judged if they give no rate. Programs
/// round times hardest, so a rate and an amount outrank the time.
void add_row(ImportedFile& file, ImportedRow row, Figures figures);

}  // namespace toofast::importing
