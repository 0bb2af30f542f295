#pragma once

#include "formats/import/import.hpp"
#include "formats/import/page.hpp"

// A reader returns false, and adds nothing, if the page is not in its format.
namespace toofast::importing {

bool read_amd_sdk(const Page& page, ImportedFile& file);
bool read_babelstream(const Page& page, ImportedFile& file);
bool read_bandwidth_test(const Page& page, ImportedFile& file);
bool read_claims_table(const Page& page, ImportedFile& file);
bool read_clpeak(const Page& page, ImportedFile& file);
bool read_google_benchmark(const Page& page, ImportedFile& file);
bool read_nvbench(const Page& page, ImportedFile& file);
bool read_stream(const Page& page, ImportedFile& file);

/// Parts of `read_nvbench`. A rate of 0 stands for none.
bool read_nvbench_markdown(const Page& page, ImportedFile& file);
void add_nvbench_state(ImportedFile& file, ImportedRow row, double rate, double seconds);

}  // namespace toofast::importing
