#include <absl/strings/numbers.h>

#include "messages/names.hpp"
#include "runtime/config/quantity.hpp"
#include "runtime/config/warnings.hpp"
#include "runtime/kubernetes/objects/amounts.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {
namespace {

constexpr std::string_view quota_key = "yunikorn.apache.org/namespace.quota";
constexpr std::string_view guaranteed_key = "yunikorn.apache.org/namespace.guaranteed";
constexpr std::string_view max_applications_key = "yunikorn.apache.org/namespace.maxApps";
constexpr std::string_view parent_queue_key = "yunikorn.apache.org/parentqueue";

// The next three return the value of an application tag, or nothing if the annotation sets no amount.
std::string quota_tag(const Amounts& amounts, bool is_max, ResourceTypeAllowance& allowance, std::string problem) {
  throw_if_problem(problem);
  if (amounts.empty()) return {};
  const auto counts = [&](const auto& entry) {
    return entry.second != 0 || (is_max && config::lone_zero_forbids(entry.first));
  };
  if (std::none_of(amounts.begin(), amounts.end(), counts)) {
    throw Malformed(is_max ? "0 for cpu or memory alone sets no limit; did you mean 0 for pods, which lets nothing run?"
                           : "it has only zeros, which counts as not set");
  }
  if (!admit_request(amounts, allowance, problem)) throw Malformed(problem);
  Json tag;
  for (const auto& [name, amount] : amounts) tag["resources"][std::string(name)]["value"] = saturated(amount);
  return json_text(tag);
}

std::string read_quota_map(std::string_view text, bool is_max, ResourceTypeAllowance& allowance,
                           std::vector<std::string>& warnings) {
  if (text.empty()) return {};
  simdjson::dom::parser parser;
  Amounts amounts;
  std::string problem;
  for (const Field& quantity : parse_annotation(text, parser).members()) {
    add_quantity(amounts, quantity.name(), quantity.text(), problem);
  }
  std::string tag = quota_tag(amounts, is_max, allowance, problem);
  for (const auto& [type, amount] : amounts) {
    const std::string doubt = config::unlikely_type_advice(type, Platform::Kubernetes);
    if (!doubt.empty()) warnings.push_back(std::string(is_max ? quota_key : guaranteed_key) + ": " + doubt);
  }
  return tag;
}

std::string read_old_quota(const Field& annotations, ResourceTypeAllowance& allowance) {
  Amounts amounts;
  std::string problem;
  for (const std::string_view name : {"cpu", "memory"}) {
    const std::string_view text = annotations["yunikorn.apache.org/namespace.max." + std::string(name)].text();
    if (!text.empty()) add_quantity(amounts, name, text, problem);
  }
  return quota_tag(amounts, true, allowance, problem);
}

std::string read_count(const std::string& text) {
  if (text.empty()) return {};
  std::uint64_t count = 0;
  if (!absl::SimpleAtoi(text, &count)) throw Malformed(excerpt(text) + " is not a whole number of zero or more");
  return std::to_string(count);
}

void read_application_defaults(const Field& annotations, ResourceTypeAllowance& allowance, Namespace& ns) {
  const auto add = [&](std::string_view tag, std::string_view source, const auto& read) {
    read_or_warn(source, ns.warnings, [&] {
      if (std::string value = read(); !value.empty()) ns.application_tags.emplace_back(tag, std::move(value));
    });
  };
  add("namespace.parentqueue", parent_queue_key, [&] { return annotations[parent_queue_key].string(); });
  add("namespace.resourceguaranteed", guaranteed_key,
      [&] { return read_quota_map(annotations[guaranteed_key].text(), false, allowance, ns.warnings); });
  add("namespace.resourcemaxapps", max_applications_key,
      [&] { return read_count(annotations[max_applications_key].string()); });
  if (const std::string_view quota = annotations[quota_key].text(); !quota.empty()) {
    add("namespace.resourcequota", quota_key, [&] { return read_quota_map(quota, true, allowance, ns.warnings); });
  } else {
    add("namespace.resourcequota", "yunikorn.apache.org/namespace.max.*",
        [&] { return read_old_quota(annotations, allowance); });
  }
}

}  // namespace

Namespace read_namespace(const simdjson::dom::element& object, Interners& interners) {
  Namespace ns;
  read_or_warn("the namespace's metadata", ns.warnings, [&] {
    const Field metadata = Field("namespace", object)["metadata"];
    ns.name = metadata["name"].string();
    ns.labels = interners.share_labels(metadata["labels"].tags());
    read_application_defaults(metadata["annotations"], interners.types, ns);
  });
  return ns;
}

}  // namespace troupe::kube
