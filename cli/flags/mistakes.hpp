#pragma once

#include <CLI/CLI.hpp>

// What to say of a command line that the parser could not place. All throw `InputError`.
namespace toofast {

constexpr const char* kSeparateProgram =
    "write 'toofast watch [FLAGS] -- PROGRAM [ARGUMENTS]', to show whose it is";

/// The words that `command`, or the program itself, has no use for.
void refuse_leftovers(const CLI::App& command, bool program_is_set_apart);

/// The parser gives a flag without a value the next flag for one.
void refuse_missing_values(const CLI::App& command);

}  // namespace toofast
