#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/log.hpp"
#include "runtime/config/platform.hpp"
#include "runtime/engine/core.hpp"
#include "runtime/submissions/user_resolver.hpp"

namespace troupe {

// What the one shim has told the scheduler about itself.
struct Registration {
  std::string rm_id;
  Settings build_info;
  Settings extra_config;
  std::shared_ptr<const Configuration> configuration;
  bool sent_no_config = false;
  std::shared_ptr<UserResolver> users;
};

struct Refusal {
  enum class Kind : std::uint8_t { BadInput, WrongShim };

  Kind kind;
  std::string reason;
};

// Where a configuration comes from. On Kubernetes the ConfigMaps take the shim's place.
enum class ConfigSource : std::uint8_t { Shim, File };

// Why the latest configuration from a source is not in force.
struct RefusedConfig {
  Time time;
  std::string reason;  // one line
};

std::vector<Request> requests_to_restore(const PastUseTables& tables);

// Registration and configuration, whatever the transport. Any thread may call it.
class Gateway {
 public:
  explicit Gateway(Core& core, std::shared_ptr<const Configuration> default_configuration = nullptr,
                   Platform platform = Platform::Grpc, GroupSources group_sources = {})
      : core_(core),
        platform_(platform),
        group_sources_(std::move(group_sources)),
        default_(std::move(default_configuration)) {}

  std::optional<Refusal> register_shim(const std::string& rm_id, const std::string& config, Settings extra_config,
                                       Settings build_info);
  std::optional<Refusal> reconfigure(const std::string& rm_id, const std::string& config, Settings extra_config);
  // Sets the configuration for a shim that sends none. It takes effect at once if the registered shim has sent none.
  void set_default(std::shared_ptr<const Configuration> configuration);

  // Records a refusal that the caller has decided on; the shim's own calls record theirs. A valid configuration from
  // the same source clears the record, as does `clear_refusal`.
  void record_refusal(ConfigSource source, std::string_view reason);
  void clear_refusal(ConfigSource source);
  std::map<ConfigSource, RefusedConfig> refusals() const;

  // The figures of fair shares, for those who save them. A restore must come before the shim reports its pods.
  PastUseTables past_use() const;
  void restore_past_use(PastUseTables tables);

  // The current registration, or null before the first.
  std::shared_ptr<const Registration> registration() const;
  static std::optional<Refusal> check_sender(const Registration* registration, const std::string& rm_id);
  // For a copy of this scheduler, on one thread and any clock. These look-ups block, repeat the answers that this one
  // has, and ask no further once their source has timed out.
  GroupSources group_sources_for_a_copy() const;
  Core& core() const { return core_; }
  Platform platform() const { return platform_; }

 private:
  std::optional<Refusal> load(const std::string& config, Registration& into);
  void choose_resolver(Registration& next) const;
  Refusal refuse(std::string reason);
  void bring_into_force(Registration next);
  void submit_past_use(const PastUseTables& tables);
  void publish(Registration next);

  Core& core_;
  Platform platform_;
  GroupSources group_sources_;
  std::mutex changing_;  // held for a whole change, so that changes do not overlap
  std::shared_ptr<const Configuration> default_;
  PastUseTables saved_past_use_;  // until the first registration
  mutable std::mutex publishing_;
  std::shared_ptr<const Registration> registration_;
  std::map<ConfigSource, RefusedConfig> refusals_;  // under `publishing_`
};

}  // namespace troupe
