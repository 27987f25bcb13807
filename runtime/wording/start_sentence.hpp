#pragma once

#include <string>
#include <string_view>

#include "messages/start_estimate.hpp"

namespace troupe {

// Such as `no-limit`. Empty for None.
std::string_view name_of(StartEstimate::Unknown unknown);
// `own` is the name of the application that waits.
std::string sentence_of(const StartEstimate& estimate, std::string_view own);

}  // namespace troupe
