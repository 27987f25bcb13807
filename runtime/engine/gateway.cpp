#include "runtime/engine/gateway.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/base/excess.hpp"
#include "runtime/config/load.hpp"
#include "runtime/config/warnings.hpp"
#include "runtime/records/event_log.hpp"

namespace troupe {
namespace {

// Logs the warnings only if they have changed, as a shim may send the same configuration again and again.
void log_warnings(const std::vector<ConfigError>& of_queues, const Registration& next, const Registration* running) {
  if (running == nullptr || running->configuration->text != next.configuration->text) {
    for (const ConfigError& warning : of_queues) log(Logger::Config, LogLevel::Warning, describe({warning}));
  }
  if (running != nullptr && running->extra_config == next.extra_config) return;
  for (const config::SettingWarning& warning : config::warn_of_settings(next.extra_config, Platform::Grpc)) {
    log(Logger::Config, LogLevel::Warning, warning.cause);
  }
}

bool has_half_life(const QueueConfig& queue) {
  return queue.properties.contains(half_life_property) ||
         (queue.child_template && queue.child_template->properties.contains(half_life_property)) ||
         std::ranges::any_of(queue.children, has_half_life);
}

// For one thread.
GroupLookup until_first_timeout(GroupLookup lookup) {
  return [lookup = std::move(lookup), cause = std::make_shared<std::string>()](const std::string& user) {
    if (!cause->empty()) throw LookupFailure(*cause);
    try {
      return lookup(user);
    } catch (const LookupFailure& failure) {
      if (failure.timed_out) *cause = failure.what();
      throw LookupFailure(failure.what());
    }
  };
}

}  // namespace

std::vector<Request> requests_to_restore(const PastUseTables& tables) {
  std::vector<Request> requests;
  for (const auto& [partition, table] : tables) {
    Request& request = requests.emplace_back(Request{.partition = partition, .is_of_shim = false});
    request.inputs.emplace_back(RestorePastUse{std::make_shared<const PastUseTable>(table)});
  }
  return requests;
}

std::optional<Refusal> Gateway::register_shim(const std::string& rm_id, const std::string& config,
                                              Settings extra_config, Settings build_info) {
  Excess excess;
  excess.identifier("the rmID", rm_id)
      .pairs("extraConfig entries", extra_config, limits::settings, limits::settings_bytes)
      .pairs("buildInfo entries", build_info, limits::settings, limits::settings_bytes);
  if (excess) return Refusal{Refusal::Kind::BadInput, excess.reason()};
  const std::scoped_lock lock(changing_);
  const auto earlier = registration();
  if (rm_id.empty()) return Refusal{Refusal::Kind::BadInput, "the rmID is empty"};
  if (earlier && earlier->rm_id != rm_id) {
    return Refusal{Refusal::Kind::WrongShim,
                   fmt::format("{} is registered, and only one resource manager is served", excerpt(earlier->rm_id))};
  }
  Registration next{rm_id, std::move(build_info), std::move(extra_config)};
  if (auto refusal = load(config, next)) return refusal;
  choose_resolver(next);
  core_.events().configure(event_settings_of(next.extra_config));
  // A shim that registers again reloads its pods, but cannot know the past.
  const PastUseTables past = earlier ? past_use() : std::exchange(saved_past_use_, {});
  core_.start_over(next.configuration, rm_id);
  submit_past_use(past);
  publish(std::move(next));
  log(Logger::Shim, LogLevel::Info,
      fmt::format("{} has registered{}", excerpt(rm_id), earlier ? " again; its state is discarded" : ""));
  return std::nullopt;
}

std::optional<Refusal> Gateway::reconfigure(const std::string& rm_id, const std::string& config,
                                            Settings extra_config) {
  const std::scoped_lock lock(changing_);
  const auto current = registration();
  if (auto refusal = check_sender(current.get(), rm_id)) return refusal;
  if (Excess excess; excess.pairs("extraConfig entries", extra_config, limits::settings, limits::settings_bytes)) {
    return refuse(excess.reason());
  }
  Registration next = *current;
  next.extra_config = std::move(extra_config);
  if (auto refusal = load(config, next)) return refusal;
  bring_into_force(std::move(next));
  return std::nullopt;
}

void Gateway::set_default(std::shared_ptr<const Configuration> configuration) {
  const std::scoped_lock lock(changing_);
  default_ = std::move(configuration);
  clear_refusal(ConfigSource::File);
  const auto current = registration();
  if (!current || !current->sent_no_config) return;
  Registration next = *current;
  next.configuration = default_;
  bring_into_force(std::move(next));
}

PastUseTables Gateway::past_use() const {
  PastUseTables tables;
  const auto current = registration();
  if (!current) return tables;
  for (const PartitionConfig& partition : current->configuration->partitions) {
    if (!has_half_life(partition.root)) continue;
    tables[partition.name] = core_.query({.partition = partition.name, .past_use = true}).past_use;
  }
  return tables;
}

void Gateway::restore_past_use(PastUseTables tables) {
  const std::scoped_lock lock(changing_);
  if (registration()) {
    submit_past_use(tables);
  } else {
    saved_past_use_ = std::move(tables);
  }
}

void Gateway::submit_past_use(const PastUseTables& tables) {
  for (Request& request : requests_to_restore(tables)) core_.submit(std::move(request));
}

std::optional<Refusal> Gateway::check_sender(const Registration* registration, const std::string& rm_id) {
  if (registration != nullptr && registration->rm_id == rm_id) return std::nullopt;
  return Refusal{Refusal::Kind::WrongShim, fmt::format("the resource manager {} is not registered", excerpt(rm_id))};
}

std::optional<Refusal> Gateway::load(const std::string& config, Registration& into) {
  into.sent_no_config = config.empty();
  LoadedConfig loaded = config.empty() && default_ ? LoadedConfig{default_} : load_config(config, platform_);
  if (!loaded.configuration) return refuse(describe(loaded.errors));
  clear_refusal(ConfigSource::Shim);
  into.configuration = std::move(loaded.configuration);
  // On Kubernetes the caller reports the warnings, with those of the ConfigMaps' other keys.
  if (platform_ == Platform::Grpc) log_warnings(loaded.warnings, into, registration().get());
  return std::nullopt;
}

Refusal Gateway::refuse(std::string reason) {
  log(Logger::Config, LogLevel::Warning, "refused a configuration: " + reason.substr(0, reason.find('\n')));
  record_refusal(ConfigSource::Shim, reason);
  return {Refusal::Kind::BadInput, std::move(reason)};
}

void Gateway::record_refusal(ConfigSource source, std::string_view reason) {
  constexpr std::size_t longest = 1000;
  std::string line = absl::StrReplaceAll(std::string(reason.substr(0, longest)), {{"\n", "; "}});
  if (reason.size() > longest) line += "...";
  const std::scoped_lock lock(publishing_);
  refusals_[source] = {core_.now(), std::move(line)};
}

void Gateway::clear_refusal(ConfigSource source) {
  const std::scoped_lock lock(publishing_);
  refusals_.erase(source);
}

std::map<ConfigSource, RefusedConfig> Gateway::refusals() const {
  const std::scoped_lock lock(publishing_);
  return refusals_;
}

void Gateway::choose_resolver(Registration& next) const {
  const auto current = registration();
  const bool is_unchanged = current && current->configuration->group_resolver == next.configuration->group_resolver;
  next.users = is_unchanged ? current->users : make_resolver(*next.configuration, group_sources_);
}

GroupSources Gateway::group_sources_for_a_copy() const {
  const auto current = registration();
  const auto for_copy = [&](GroupResolver resolver, const GroupLookup& lookup) {
    const bool is_in_force = current && current->configuration->group_resolver == resolver;
    return is_in_force ? current->users->cached_lookup(until_first_timeout(lookup), core_.now())
                       : until_first_timeout(lookup);
  };
  return {for_copy(GroupResolver::Os, group_sources_.os), for_copy(GroupResolver::Ldap, group_sources_.ldap)};
}

void Gateway::bring_into_force(Registration next) {
  choose_resolver(next);
  core_.events().configure(event_settings_of(next.extra_config));
  if (next.configuration->text != registration()->configuration->text) {
    core_.reconfigure(next.configuration);
    log(Logger::Config, LogLevel::Info, "the configuration " + next.configuration->checksum + " is in force");
  }
  publish(std::move(next));
}

void Gateway::publish(Registration next) {
  set_log_levels(next.extra_config);
  const std::scoped_lock lock(publishing_);
  registration_ = std::make_shared<const Registration>(std::move(next));
}

std::shared_ptr<const Registration> Gateway::registration() const {
  const std::scoped_lock lock(publishing_);
  return registration_;
}

}  // namespace troupe
