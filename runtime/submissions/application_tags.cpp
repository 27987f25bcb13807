#include "runtime/submissions/application_tags.hpp"

#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <si/v1/si.pb.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"
#include "messages/resource_type.hpp"
#include "runtime/base/excess.hpp"
#include "runtime/config/quantity.hpp"

namespace troupe {
namespace {

Resources read_quota(const std::string& json, bool is_max) {
  si::v1::Resource written;
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  if (!google::protobuf::util::JsonStringToMessage(json, &written, options).ok()) return {};
  const auto& amounts = written.resources();
  const auto negative = [](const auto& amount) { return amount.second.value() < 0; };
  const auto positive = [](const auto& amount) { return amount.second.value() > 0; };
  const bool only_zeros = std::none_of(amounts.begin(), amounts.end(), positive);
  const bool usable =
      !Excess().amounts(amounts) && std::none_of(amounts.begin(), amounts.end(), negative) && (is_max || !only_zeros);
  if (!usable || !intern_resource_types(type_names_in(amounts))) return {};
  Resources quota;
  for (const auto& [name, quantity] : amounts) {
    if (!only_zeros || config::lone_zero_forbids(name)) quota.set(intern_resource_type(name).value(), quantity.value());
  }
  return quota;
}

constexpr std::size_t max_preferred_topologies = 8;

absl::string_view trimmed(std::string_view text) { return absl::StripAsciiWhitespace({text.data(), text.size()}); }

// The tags troupe/minMembers and troupe/disruption give an application GangRules. An unreadable one is ignored if
// forced.
void read_gang_tags(ApplicationSpec& spec) {
  std::optional<std::int64_t> members;
  std::optional<bool> indivisible;
  const auto check = [&](bool is_valid, const std::string& complaint) {
    if (!is_valid && !spec.forced && spec.refusal.empty()) spec.refusal = complaint;
  };
  for (const auto& [key, value] : spec.tags) {
    if (value.empty()) continue;
    if (absl::EqualsIgnoreCase(key, min_members_tag)) {
      members = read_min_members(value);
      check(members.has_value(), min_members_complaint(value));
    } else if (absl::EqualsIgnoreCase(key, disruption_tag)) {
      indivisible = read_disruption(value);
      check(indivisible.has_value(), disruption_complaint(value));
    } else if (absl::EqualsIgnoreCase(key, preferred_topology_tag)) {
      auto labels = read_preferred_topology(value);
      check(labels.has_value(), preferred_topology_complaint(value));
      if (labels) spec.preferred_topology = std::move(*labels);
    }
  }
  if (!members && (!indivisible || spec.gang.empty())) return;
  spec.gang_rules = std::make_shared<const GangRules>(GangRules{{members.value_or(0)}, indivisible.value_or(true)});
}

}  // namespace

std::optional<std::int64_t> read_min_members(std::string_view text) {
  std::int64_t members = 0;
  if (!absl::SimpleAtoi(trimmed(text), &members) || members < 1 || members > max_members) return std::nullopt;
  return members;
}

std::string min_members_complaint(const std::string& text) {
  return fmt::format("{} is {}, but must be a whole number from 1 to {}", min_members_tag, excerpt(text), max_members);
}

std::optional<bool> read_disruption(std::string_view text) {
  if (absl::EqualsIgnoreCase(trimmed(text), "gang")) return true;
  return absl::EqualsIgnoreCase(trimmed(text), "pod") ? std::optional(false) : std::nullopt;
}

std::string disruption_complaint(const std::string& text) {
  return fmt::format("{} is {}, but must be gang or pod", disruption_tag, excerpt(text));
}

std::optional<std::vector<std::string>> read_preferred_topology(std::string_view text) {
  std::vector<std::string> labels;
  for (const absl::string_view label : absl::StrSplit(trimmed(text), absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())) {
    if (labels.size() == max_preferred_topologies || label.size() > limits::identifier_bytes) return std::nullopt;
    if (label.find_first_of(";|[]\"'=") != absl::string_view::npos) return std::nullopt;  // another way to write a list
    labels.emplace_back(label);
  }
  return labels;
}

std::string preferred_topology_complaint(const std::string& text) {
  return fmt::format("{} is {}, but must list up to {} node labels, with commas between them", preferred_topology_tag,
                     excerpt(text), max_preferred_topologies);
}

bool is_true(std::string_view text) {
  constexpr std::array<std::string_view, 6> spellings{"1", "t", "T", "true", "True", "TRUE"};
  return std::find(spellings.begin(), spellings.end(), text) != spellings.end();
}

std::optional<Time> read_unix_seconds(const std::string& text) {
  std::int64_t seconds = 0;
  if (!absl::SimpleAtoi(text, &seconds)) return std::nullopt;
  constexpr std::int64_t latest = 9'000'000'000;  // nanoseconds since 1970 overflow soon after this many seconds
  return Time(std::chrono::seconds(std::clamp<std::int64_t>(seconds, 0, latest)));
}

std::optional<Duration> read_max_runtime(const std::string& text) {
  const bool is_number = !text.empty() && absl::ascii_isdigit(text.back());
  const auto limit = parse_duration(is_number ? text + 's' : text);
  return limit > Duration() ? limit : std::nullopt;
}

std::string max_runtime_complaint(const std::string& text) {
  return std::string(max_runtime_tag) + " is " + excerpt(text) +
         ", but must be a positive duration, such as 90s or 1h30m";
}

bool is_forced(const Tags& tags) {
  bool forced = false;
  for (const auto& [key, value] : tags) {
    if (absl::EqualsIgnoreCase(key, "application.create.force")) forced = is_true(value);
  }
  return forced;
}

void read_application_tags(ApplicationSpec& spec) {
  spec.forced = is_forced(spec.tags);
  for (const auto& [key, value] : spec.tags) {
    if (key == "yunikorn.apache.org/creationTime") {
      spec.created = read_unix_seconds(value);
    } else if (!spec.refusal.empty()) {
      continue;
    } else if (absl::EqualsIgnoreCase(key, topology_tag)) {
      spec.topology = value;
    } else if (absl::EqualsIgnoreCase(key, max_runtime_tag)) {
      spec.max_runtime = read_max_runtime(value).value_or(Duration());
      if (spec.max_runtime == Duration() && !value.empty() && !spec.forced) spec.refusal = max_runtime_complaint(value);
    } else if (absl::EqualsIgnoreCase(key, "namespace.resourcequota")) {
      spec.queue_quota.max = read_quota(value, true);
    } else if (absl::EqualsIgnoreCase(key, "namespace.resourceguaranteed")) {
      spec.queue_quota.guaranteed = read_quota(value, false);
    } else if (std::uint64_t count = 0;
               absl::EqualsIgnoreCase(key, "namespace.resourcemaxapps") && absl::SimpleAtoi(value, &count)) {
      spec.queue_quota.max_applications = count;
    }
  }
  read_gang_tags(spec);
}

}  // namespace troupe
