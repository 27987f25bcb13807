#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "messages/requests.hpp"

namespace troupe {

// Whether it is one of the spellings of true that Go's ParseBool takes.
bool is_true(std::string_view text);

// Unix seconds, as the creation time tags give them. Empty if it is no number.
std::optional<Time> read_unix_seconds(const std::string& text);

bool is_forced(const Tags& tags);

// Fills in what the well-known tags say. One that cannot be read counts as not given, and so do the quotas of an
// application that is refused already.
void read_application_tags(ApplicationSpec& spec);

}  // namespace troupe
