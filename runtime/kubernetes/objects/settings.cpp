#include "runtime/kubernetes/objects/settings.hpp"

#include <limits>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "messages/names.hpp"

namespace troupe::kube {
namespace {

using Entries = std::map<std::string, std::string>;

// Sets values from the merged keys. An absent key leaves the default.
class SettingReader {
 public:
  SettingReader(const Entries& entries, LoadedSettings& loaded) : entries_(entries), loaded_(loaded) {}

  void read(const std::string& key, std::string& value) const {
    if (std::string text = trimmed(key); !text.empty()) value = std::move(text);
  }

  void read(const std::string& key, bool& value) const {
    const std::string text = trimmed(key);
    if (!text.empty() && !absl::SimpleAtob(text, &value)) refuse(key, "true or false");
  }

  // A number below `least_used` leaves the default.
  void read(const std::string& key, std::int64_t& value, std::int64_t least_used) const {
    constexpr std::int64_t highest = std::numeric_limits<std::int32_t>::max();
    const std::string text = trimmed(key);
    if (text.empty()) return;
    if (std::int64_t given = 0; !absl::SimpleAtoi(text, &given) || given < 0 || given > highest) {
      refuse(key, fmt::format("a whole number from 0 to {}", highest));
    } else if (given >= least_used) {
      value = given;
    }
  }

  // A value of zero also leaves the default.
  void read(const std::string& key, Duration& value) const {
    const std::string text = trimmed(key);
    const Duration given = text.empty() ? Duration() : parse_duration(text).value_or(Duration(-1));
    if (given < Duration()) refuse(key, "a duration such as 500ms or 1h30m");
    if (given > Duration()) value = given;
  }

  // `running` is the value in force on a reload, and else null.
  template <class Value, class... Bounds>
  void read_fixed(const std::string& key, Value& value, const Value* running, Bounds... bounds) const {
    read(key, value, bounds...);
    if (running == nullptr || value == *running) return;
    loaded_.needs_restart.push_back(key);
    value = *running;
  }

 private:
  std::string trimmed(const std::string& key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() ? "" : std::string(absl::StripAsciiWhitespace(found->second));
  }

  void refuse(const std::string& key, std::string_view expected) const {
    loaded_.errors.push_back(fmt::format("{} must be {}, not {}", key, expected, excerpt(trimmed(key))));
  }

  const Entries& entries_;
  LoadedSettings& loaded_;
};

void read_fixed_settings(const SettingReader& reader, Settings& settings, const Settings* running) {
  const auto fixed = [&](const std::string& key, auto member, auto... bounds) {
    reader.read_fixed(key, settings.*member, running != nullptr ? &(running->*member) : nullptr, bounds...);
  };
  fixed("service.clusterId", &Settings::cluster_id);
  fixed("service.policyGroup", &Settings::policy_group);
  fixed("service.disableGangScheduling", &Settings::gangs_disabled);
  fixed("admissionController.filtering.generateUniqueAppId", &Settings::unique_application_ids);
  fixed("service.volumeBindTimeout", &Settings::volume_bind_timeout);
  fixed("kubernetes.qps", &Settings::qps, 1);
  fixed("kubernetes.burst", &Settings::burst, 1);
  const auto of_placeholder = [&](const std::string& key, auto member, auto... bounds) {
    reader.read_fixed(key, settings.placeholder.*member, running != nullptr ? &(running->placeholder.*member) : nullptr,
                      bounds...);
  };
  of_placeholder("service.placeholderImage", &PlaceholderSettings::image);
  of_placeholder("service.placeholderRunAsUser", &PlaceholderSettings::run_as_user, 0);
  of_placeholder("service.placeholderRunAsGroup", &PlaceholderSettings::run_as_group, 0);
  of_placeholder("service.placeholderFsGroup", &PlaceholderSettings::fs_group, 0);
}

}  // namespace

LoadedSettings read_settings(const ConfigMap* defaults, const ConfigMap* configs, const Settings* running) {
  if (running != nullptr && !running->hot_refresh) return {*running};
  LoadedSettings loaded;
  Entries entries;
  for (const ConfigMap* map : {defaults, configs}) {
    if (map == nullptr) continue;
    loaded.errors.insert(loaded.errors.end(), map->errors.begin(), map->errors.end());
    for (const auto& [key, value] : map->data) {
      if (!value.empty()) entries[key] = value;
    }
  }
  Settings& settings = loaded.settings;
  const SettingReader reader(entries, loaded);
  read_fixed_settings(reader, settings, running);
  reader.read("service.enableConfigHotRefresh", settings.hot_refresh);
  Duration unused{};  // still checked, so that a map that Troupe accepts is valid for YuniKorn
  reader.read("service.schedulingInterval", unused);
  for (const auto& [key, value] : entries) {
    if (key == settings.policy_group + ".yaml") settings.queues = value;
    if (!key.ends_with(".yaml")) settings.extra.emplace(key, absl::StripAsciiWhitespace(value));
  }
  return loaded;
}

}  // namespace troupe::kube
