#include "runtime/kubernetes/admission/policy.hpp"

#include <algorithm>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "messages/names.hpp"

namespace troupe::kube::admission {
namespace {

void parse_setting(const std::string& text, Patterns& value) { value = Patterns(text); }

void parse_setting(const std::string& text, bool& value) {
  if (!absl::SimpleAtob(text, &value)) throw std::invalid_argument("must be true or false, not " + excerpt(text));
}

}  // namespace

Patterns::Patterns(const std::string& list) {
  for (const absl::string_view item : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    auto pattern = std::make_shared<const RE2>(std::string(absl::StripAsciiWhitespace(item)), RE2::Quiet);
    if (!pattern->ok()) {
      throw std::invalid_argument(fmt::format("must be regular expressions between commas, and {} is none ({})",
                                              excerpt(pattern->pattern()), excerpt(pattern->error())));
    }
    patterns_.push_back(std::move(pattern));
  }
}

bool Patterns::match(std::string_view name) const {
  return std::any_of(patterns_.begin(), patterns_.end(),
                     [&](const auto& pattern) { return RE2::PartialMatch({name.data(), name.size()}, *pattern); });
}

LoadedPolicy read_policy(const Settings& settings, const Policy& running) {
  LoadedPolicy loaded{.policy = {.unique_application_ids = settings.unique_application_ids}};
  const auto read = [&](const char* name, auto& value, const auto& old_value) {
    const auto entry = settings.extra.find(std::string("admissionController.") + name);
    if (entry == settings.extra.end() || entry->second.empty()) return;
    try {
      parse_setting(entry->second, value);
    } catch (const std::invalid_argument& failure) {
      loaded.errors.push_back(entry->first + " " + failure.what());
      value = old_value;
    }
  };
  Policy& next = loaded.policy;
  read("filtering.processNamespaces", next.processed.only, running.processed.only);
  read("filtering.bypassNamespaces", next.processed.except, running.processed.except);
  read("filtering.labelNamespaces", next.labelled.only, running.labelled.only);
  read("filtering.noLabelNamespaces", next.labelled.except, running.labelled.except);
  read("filtering.bypassSchedulers", next.spared_schedulers, running.spared_schedulers);
  read("accessControl.bypassAuth", next.bypass_auth, running.bypass_auth);
  read("accessControl.trustControllers", next.trust_controllers, running.trust_controllers);
  read("accessControl.systemUsers", next.system_users, running.system_users);
  read("accessControl.externalUsers", next.external_users, running.external_users);
  read("accessControl.externalGroups", next.external_groups, running.external_groups);
  return loaded;
}

}  // namespace troupe::kube::admission
