#pragma once

#include <string>
#include <string_view>

#include "messages/preemption_report.hpp"

namespace troupe {

// Such as `no-guarantee` or `protected`.
std::string_view code_of(const PreemptionReport& report);
// Such as `min-runtime`.
std::string_view name_of(Shield shield);
std::string sentence_of(const PreemptionReport& report);

}  // namespace troupe
