#include "runtime/wire/application_tags.hpp"

#include <array>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <google/protobuf/util/json_util.h>
#include <si/v1/si.pb.h>

namespace troupe {
namespace {

bool is_true(std::string_view text) {
  constexpr std::array<std::string_view, 6> spellings{"1", "t", "T", "true", "True", "TRUE"};
  return std::find(spellings.begin(), spellings.end(), text) != spellings.end();
}

Resources read_quota(const std::string& json) {
  si::v1::Resource written;
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  if (!google::protobuf::util::JsonStringToMessage(json, &written, options).ok()) return {};
  Resources quota;
  for (const auto& [name, quantity] : written.resources()) {
    const auto type = intern_resource_type(name);
    if (!type) return {};
    quota.set(*type, quantity.value());
  }
  return quota.any_negative() || !quota.any_positive() ? Resources() : quota;
}

}  // namespace

std::optional<Time> read_unix_seconds(const std::string& text) {
  std::int64_t seconds = 0;
  if (!absl::SimpleAtoi(text, &seconds)) return std::nullopt;
  constexpr std::int64_t latest = 9'000'000'000;  // nanoseconds run out soon after
  return Time(std::chrono::seconds(std::clamp<std::int64_t>(seconds, 0, latest)));
}

void read_application_tags(ApplicationSpec& spec) {
  for (const auto& [key, value] : spec.tags) {
    if (key == "yunikorn.apache.org/creationTime") {
      spec.created = read_unix_seconds(value);
    } else if (absl::EqualsIgnoreCase(key, "application.create.force")) {
      spec.forced = is_true(value);
    } else if (absl::EqualsIgnoreCase(key, "namespace.resourcequota")) {
      spec.queue_quota.max = read_quota(value);
    } else if (absl::EqualsIgnoreCase(key, "namespace.resourceguaranteed")) {
      spec.queue_quota.guaranteed = read_quota(value);
    } else if (std::uint64_t count = 0;
               absl::EqualsIgnoreCase(key, "namespace.resourcemaxapps") && absl::SimpleAtoi(value, &count)) {
      spec.queue_quota.max_applications = count;
    }
  }
}

}  // namespace troupe
