#pragma once

#include <span>
#include <string>

#include "model/result.hpp"

// One for each format, with a row in the table of report.cpp.
namespace toofast {

std::string text_report(std::span<const Result> results, bool colour);
std::string json_report(std::span<const Result> results, bool colour);
std::string csv_report(std::span<const Result> results, bool colour);

}  // namespace toofast
