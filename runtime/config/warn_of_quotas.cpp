#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/quantity.hpp"
#include "runtime/config/spelling.hpp"
#include "runtime/config/warnings.hpp"

namespace troupe::config {
namespace {

constexpr auto core_types = std::to_array<std::string_view>({"vcore", "memory"});
constexpr auto pod_types =
    std::to_array<std::string_view>({"vcore", "memory", "pods", "ephemeral-storage", "nvidia.com/gpu", "amd.com/gpu"});

std::string_view type_meant_by(std::string_view type) {
  static const std::map<std::string, std::string_view> synonyms{{"cpu", "vcore"},
                                                                {"cpus", "vcore"},
                                                                {"cores", "vcore"},
                                                                {"vcpu", "vcore"},
                                                                {"vcpus", "vcore"},
                                                                {"mem", "memory"},
                                                                {"ram", "memory"},
                                                                {"gpu", "nvidia.com/gpu"},
                                                                {"gpus", "nvidia.com/gpu"},
                                                                {"nvidia", "nvidia.com/gpu"},
                                                                {"nvidia/gpu", "nvidia.com/gpu"},
                                                                {"nvidia-gpu", "nvidia.com/gpu"},
                                                                {"storage", "ephemeral-storage"},
                                                                {"disk", "ephemeral-storage"}};
  const auto synonym = synonyms.find(lower_case(type));
  return synonym != synonyms.end() ? synonym->second : closest(type, pod_types);
}

// A vendor's other devices differ from its GPU by one letter: nvidia.com/vgpu, amd.com/npu.
bool is_sibling_device(std::string_view type, std::string_view gpu) {
  return type.starts_with(gpu.substr(0, gpu.find('/') + 1)) && type.ends_with("pu") && type == lower_case(type);
}

std::string doubt_on_kubernetes(std::string_view type) {
  const auto doubt = [&](std::string_view meant) {
    return fmt::format("no pod asks for {} on Kubernetes, so it has no effect{}", excerpt(type),
                       meant.empty() ? "; a device's type has a domain, as in nvidia.com/gpu" : did_you_mean(meant));
  };
  for (const std::string_view prefix : {"requests.", "limits."}) {  // as a ResourceQuota names types
    if (!type.starts_with(prefix)) continue;
    const std::string_view meant = type_meant_by(type.substr(prefix.size()));
    return doubt(meant.empty() ? excerpt(type.substr(prefix.size())) : std::string(meant));
  }
  const std::string_view meant = type_meant_by(type);
  if (meant == type || type.starts_with("hugepages-")) return "";
  if (type.find('/') != std::string_view::npos && (meant.empty() || is_sibling_device(type, meant))) return "";
  return doubt(meant);
}

const Quantity* cores_in(const Quantities& quantities) {
  if (const auto vcore = quantities.find("vcore"); vcore != quantities.end()) return &vcore->second;
  const auto cpu = quantities.find("cpu");
  return cpu != quantities.end() && cpu->second.is_vcore ? &cpu->second : nullptr;
}

// The number of a quantity, without its suffix.
std::string number_in(const Quantity& quantity) {
  std::string digits = quantity.text;
  std::erase_if(digits, [](char letter) { return !absl::ascii_isdigit(letter); });
  return digits.substr(0, 20);
}

// Old YuniKorn files count memory in megabytes and vcore in thousandths, both without a suffix.
void warn_of_units(const Quantities& quantities, std::string_view subject, const Reporter& report) {
  constexpr std::int64_t min_memory = 4 << 20;
  constexpr std::int64_t min_memory_per_core = 64 << 20;
  constexpr std::int64_t min_thousandths = 10;
  constexpr std::int64_t max_cores = 1'000'000;
  const auto memory = quantities.find("memory");
  const std::int64_t bytes = memory == quantities.end() ? 0 : memory->second.stored;
  if (bytes > 0 && bytes < min_memory) {
    report(memory->second.line,
           fmt::format("{0}: memory is {1} bytes, too little for a pod; did you mean {2}Mi or {2}Gi?", subject, bytes,
                       number_in(memory->second)));
  }
  const Quantity* vcore = cores_in(quantities);
  if (vcore == nullptr || vcore->stored == 0) return;
  const std::int64_t cores = vcore->stored / 1000;
  const std::string number = number_in(*vcore);
  if (vcore->stored < min_thousandths) {
    report(vcore->line, fmt::format("{0}: {1}m is {1} thousandths of a core; did you mean {1}?", subject, number));
  } else if (cores >= max_cores || (cores >= 100 && bytes > 0 && bytes / cores < min_memory_per_core)) {
    const bool has_suffix = number != std::to_string(cores);
    report(vcore->line, fmt::format("{}: {} means {} whole cores; did you mean {}{}?", subject, excerpt(vcore->text),
                                    cores, number, has_suffix ? "" : "m"));
  }
}

void warn_of_amounts(const Quantities& quantities, std::string_view subject, Platform platform,
                     const Reporter& report) {
  for (const auto& [type, quantity] : quantities) {
    if (quantity.is_vcore || report.full()) continue;
    if (plain_name(type) == "cpu" && platform != Platform::Grpc) {
      report(quantity.line, fmt::format("{}: cpu has no effect beside vcore; keep one of them", subject));
    } else if (const std::string doubt = unlikely_type_advice(plain_name(type), platform); !doubt.empty()) {
      report(quantity.line, fmt::format("{}: {}", subject, doubt));
    }
  }
  if (platform != Platform::Grpc) warn_of_units(quantities, subject, report);
}

void warn_of_max(const Quantities& max, std::string_view subject, Platform platform, const Reporter& report) {
  warn_of_amounts(max, subject, platform, report);
  if (!all_zero(max)) return;
  for (const auto& [type, quantity] : max) {
    if (lone_zero_forbids(quantity.is_vcore ? as_vcore(type) : type)) continue;
    report(quantity.line,
           fmt::format("{0}: {1}: 0 sets no limit unless another amount is above zero; did you mean {2}, "
                       "which lets nothing run? For no limit, leave {1} out",
                       subject, type, platform == Platform::Grpc ? type + ": 0 beside such an amount" : "pods: 0"));
  }
}

void warn_of_quota(const WrittenQuota& quota, const std::string& prefix, Platform platform, const Reporter& report) {
  warn_of_max(quota.max, prefix + "max", platform, report);
  warn_of_amounts(quota.guaranteed, prefix + "guaranteed", platform, report);
  if (!quota.guaranteed.empty() && all_zero(quota.guaranteed)) {
    report(quota.guaranteed.begin()->second.line,
           prefix + "guaranteed has only zeros, which counts as not set; give an amount, or leave it out");
  }
  if (quota.max_applications_given && quota.max_applications == 0U) {
    report(quota.max_applications_line,
           prefix + "maxapplications: 0 sets no limit; to close a queue use its ACLs, and for no limit leave it out");
  }
}

// Whether a limit only repeats its queue's quota. An entry for a name still has an effect then: it exempts that name
// from the entry for `*`.
bool repeats_the_queue(const WrittenLimit& limit, const WrittenQuota& quota) {
  const auto is_queues = [&](const auto& entry) {
    const auto max = quota.max.find(entry.first);
    return max != quota.max.end() && max->second == entry.second;
  };
  return limit.users == std::vector<std::string>{"*"} && limit.groups.empty() &&
         (limit.max_applications == 0 || limit.max_applications == quota.max_applications) &&
         std::all_of(limit.max_resources.begin(), limit.max_resources.end(), is_queues);
}

}  // namespace

std::string unlikely_type_advice(std::string_view type, Platform platform) {
  if (platform != Platform::Grpc) return doubt_on_kubernetes(type);
  const std::string_view meant = type_meant_by(type);
  if (meant == type || std::find(core_types.begin(), core_types.end(), meant) == core_types.end()) return "";
  return fmt::format("{} is a type of its own, which counts only if the shim names it{}", excerpt(type),
                     did_you_mean(meant));
}

void warn_of_quotas(const WrittenQueue& root, Platform platform, ErrorList& warnings) {
  for_each_queue(root, [&](const WrittenQueue& queue, const std::string& path) {
    const Reporter report(warnings, path);
    warn_of_quota(queue.quota, "", platform, report);
    warn_of_quota(queue.child_template.quota, "the template's ", platform, report);
    for (const WrittenLimit& limit : queue.limits) {
      warn_of_max(limit.max_resources, "maxresources", platform, report);
      if (repeats_the_queue(limit, queue.quota)) {
        report(limit.line,
               "the limit has no effect, as it allows each user all that the queue has; did you mean a lower one?");
      }
    }
  });
}

}  // namespace troupe::config
