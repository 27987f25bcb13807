#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "runtime/client/rest_reader.hpp"

// The history's answers as text. `now` is in nanoseconds since 1970.
namespace troupe::client {

void print_runs(const Json& runs, std::int64_t now, std::ostream& out);
// All that the history says of one run.
void print_run(const Json& run, std::int64_t now, std::ostream& out);
// What it adds to the explanation of a live application.
void print_past(const Json& run, std::int64_t now, std::ostream& out);

// `by` is the field that names each row.
void print_usage(const Json& usage, const std::string& by, std::ostream& out);
std::string usage_csv(const Json& usage, const std::string& by);

// What a reader must know of an answer's field `history`. `wanted` is the start of the time that was asked about.
std::vector<std::string> notes_on_history(const Json& history, std::int64_t wanted);

// In RFC 3339, in UTC.
std::string utc_text(std::int64_t time);

}  // namespace troupe::client
