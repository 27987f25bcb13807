#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"
#include "runtime/base/log.hpp"
#include "runtime/config/spelling.hpp"
#include "runtime/config/warnings.hpp"

namespace troupe::config {
namespace {

constexpr auto keys_in_use = std::to_array<std::string_view>({
    "log.level",
    "log.core.level",
    "log.core.config.level",
    "log.core.rmproxy.level",
    "log.core.scheduler.level",
    "log.core.scheduler.application.level",
    "log.core.scheduler.application.usage.level",
    "health.checkInterval",
    "event.trackingEnabled",
    "event.ringBufferCapacity",
    "event.RESTResponseSize",
    "event.maxStreams",
    "event.maxStreamsPerHost",
    "service.clusterId",
    "service.policyGroup",
    "service.disableGangScheduling",
    "service.enableConfigHotRefresh",
    "service.volumeBindTimeout",
    "service.placeholderImage",
    "service.placeholderRunAsUser",
    "service.placeholderRunAsGroup",
    "service.placeholderFsGroup",
    "kubernetes.qps",
    "kubernetes.burst",
    "admissionController.filtering.generateUniqueAppId",
    "admissionController.filtering.processNamespaces",
    "admissionController.filtering.bypassNamespaces",
    "admissionController.filtering.bypassSchedulers",
    "admissionController.filtering.labelNamespaces",
    "admissionController.filtering.noLabelNamespaces",
    "admissionController.accessControl.bypassAuth",
    "admissionController.accessControl.trustControllers",
    "admissionController.accessControl.systemUsers",
    "admissionController.accessControl.externalUsers",
    "admissionController.accessControl.externalGroups",
});

constexpr auto keys_of_yunikorn_only = std::to_array<std::string_view>({
    "service.schedulingInterval",
    "service.eventChannelCapacity",
    "service.dispatchTimeout",
    "service.nodeInstanceTypeNodeLabelKey",
    "service.instanceTypeNodeLabelKey",
    "event.requestCapacity",
    "admissionController.webHook.amServiceName",
    "admissionController.webHook.schedulerServiceAddress",
});

bool is_among(std::span<const std::string_view> keys, std::string_view key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

// What to write in place of a setting's value. Empty if the value is valid. An invalid value under `service.`,
// `kubernetes.` or `admissionController.` is an error, which is reported elsewhere.
std::string setting_advice(std::string_view key, const std::string& value) {
  if (key.starts_with("log.")) {
    static constexpr auto levels = std::to_array<std::string_view>({"DEBUG", "INFO", "WARN", "ERROR"});
    if (parse_log_level(value)) return "";
    const std::string_view meant = lower_case(value) == "warning" ? "WARN" : closest(value, levels);
    return meant.empty() ? "; use DEBUG, INFO, WARN or ERROR" : did_you_mean(meant);
  }
  if (key == "health.checkInterval") return parse_duration(value) ? "" : duration_advice(value);
  if (key == "event.trackingEnabled") {
    bool truth = false;
    return absl::SimpleAtob(value, &truth) ? "" : "; use true or false";
  }
  if (!key.starts_with("event.")) return "";
  const std::uint64_t least = key.starts_with("event.maxStreams") ? 0 : 1;
  std::uint64_t number = 0;
  return absl::SimpleAtoi(value, &number) && number >= least ? ""
                                                             : fmt::format("; use a whole number from {} up", least);
}

std::string unused_key(const std::string& key, std::string_view queues_key) {
  if (is_among(keys_of_yunikorn_only, key))
    return key + " tunes a part of YuniKorn that Troupe does not have; remove it";
  if (key.ends_with(".yaml") || key.ends_with(".yml") || key.ends_with(".json") || key == "queues" ||
      !closest(key, {&queues_key, 1}).empty()) {
    return fmt::format("{} has no effect, as the queues are read from {}; did you mean that name?", excerpt(key),
                       excerpt(queues_key));
  }
  if (key.ends_with(".gz")) return excerpt(key) + " has no effect under data; did you mean to put it under binaryData?";
  std::string_view meant = closest(key, keys_in_use);
  for (const std::string_view known : keys_in_use) {
    if (meant.empty() && lower_case(known).ends_with('.' + lower_case(key.substr(key.rfind('.') + 1)))) meant = known;
  }
  return fmt::format("{} is no setting of Troupe's, and has no effect{}", excerpt(key),
                     meant.empty() ? "; remove it" : did_you_mean(meant));
}

}  // namespace

std::vector<SettingWarning> warn_of_settings(const std::map<std::string, std::string>& settings, Platform platform,
                                             std::string_view queues_key) {
  std::vector<SettingWarning> warnings;
  for (const auto& [key, text] : settings) {
    if (warnings.size() == max_warnings) break;
    const std::string value(absl::StripAsciiWhitespace(text));
    if (key == queues_key || value.empty()) continue;
    if (!is_among(keys_in_use, key)) {
      const bool is_for_the_shim =
          platform == Platform::Grpc && !key.starts_with("event.") && !key.starts_with("health.");
      if (!is_for_the_shim) warnings.push_back({key, unused_key(key, queues_key)});
    } else if (const std::string advice = setting_advice(key, value); !advice.empty()) {
      warnings.push_back(
          {key, fmt::format("{}: {} is ignored, and the default applies{}", key, excerpt(value), advice)});
    }
  }
  return warnings;
}

std::string hidden_key_warning(std::string_view key) {
  return excerpt(key) + " under data has no effect, as its twin under binaryData replaces it; keep one of them";
}

}  // namespace troupe::config
