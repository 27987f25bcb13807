#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "messages/configuration.hpp"

namespace troupe {

// What the configuration makes of one queue, with inheritance and templates worked out.
struct QueueSettings {
  std::string path;
  // Among its parent's children in the configuration, which a restart keeps. Dynamic and draining queues come last.
  std::size_t position = std::numeric_limits<std::size_t>::max();
  bool leaf = true;
  // A reload has dropped the queue. It takes no new applications, and is removed once it is empty.
  bool draining = false;
  Quota quota;  // for a dynamic queue only the initial quota, as application tags may change it
  Properties properties;
  QueuePolicy policy;
  bool quota_preemption = false;
  std::shared_ptr<const QueueTemplate> child_template;  // its own or the nearest ancestor's
  std::shared_ptr<const QueueConfig> config;            // null for a dynamic queue

  bool dynamic() const { return config == nullptr; }
  // Whether it holds all that is at or below it. One that a reload has dropped does not, as nobody could release it.
  bool is_held() const { return policy.held && !draining; }
  // The user and group limits. Dynamic and draining queues have none.
  std::span<const Limit> limits() const { return dynamic() || draining ? std::span<const Limit>() : config->limits; }
  // The entry that names the user, or else the one for `*`; null if there is neither.
  const Limit* user_limit(std::string_view user) const;
  // The entry that names the group, with no fallback to `*`; null if there is none.
  const Limit* group_limit(std::string_view group) const;
};

using QueueSettingsPtr = std::shared_ptr<const QueueSettings>;

}  // namespace troupe
