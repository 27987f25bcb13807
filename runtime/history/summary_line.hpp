#pragma once

#include <string>

#include "messages/views.hpp"

namespace troupe::history {

// The line that YuniKorn logs for an application that has ended, which log pipelines read for billing.
std::string summary_line(const ApplicationView& application, const std::string& rm_id);

}  // namespace troupe::history
