#pragma once

#include <string>

#include "messages/reasons.hpp"

namespace troupe {

// The message of an ask's `allocationLog`: the fixed phrases that YuniKorn's clients look for, then the reason's
// sentence.
std::string allocation_log_message(const Reason& reason);

}  // namespace troupe
