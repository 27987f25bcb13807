#include "runtime/kubernetes/election/options.hpp"

#include <stdexcept>

#include <fmt/format.h>
#include <re2/re2.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"

namespace troupe::kube {

void require_valid(const ElectionOptions& options) {
  const std::string word = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
  if (options.lease_name.size() > 253 || !RE2::FullMatch(options.lease_name, word + "(\\." + word + ")*")) {
    throw std::invalid_argument(
        fmt::format("--lease-name {} must be up to 253 lower-case letters and digits, with dashes or dots between",
                    excerpt(options.lease_name)));
  }
  const auto require_shorter = [](const char* flag, Duration value, const char* other_flag, Duration other) {
    if (value < other) return;
    throw std::invalid_argument(fmt::format("{} ({}) must be shorter than {} ({})", flag, format_duration(value),
                                            other_flag, format_duration(other)));
  };
  require_shorter("--retry-period", options.retry_period, "--renew-deadline", options.renew_deadline);
  require_shorter("--renew-deadline", options.renew_deadline, "--lease-duration", options.lease_duration);
  require_shorter("--lease-duration", options.lease_duration, "a day", std::chrono::hours(24));
}

}  // namespace troupe::kube
