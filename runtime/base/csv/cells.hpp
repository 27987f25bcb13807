#pragma once

#include <string>
#include <string_view>
#include <vector>

// Writing CSV that is safe to open in a spreadsheet.
namespace troupe::csv {

// A name as a cell's text. One that a spreadsheet would run as a formula gets an apostrophe in front.
std::string guarded(std::string_view name);
std::string unguarded(std::string_view cell);
// The same, and also for a name that a spreadsheet would change into a number or a date, such as `007`.
std::string kept_as_text(std::string_view name);

// The cells, quoted where that is needed, and a line break.
std::string line_of(const std::vector<std::string>& cells);

}  // namespace troupe::csv
