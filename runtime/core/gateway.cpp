#include "runtime/core/gateway.hpp"

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/config/load.hpp"
#include "runtime/events/event_log.hpp"
#include "runtime/wire/excess.hpp"

namespace troupe {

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
  next.users = earlier
                   ? earlier->users
                   : std::make_shared<UserResolver>(next.configuration->resolve_groups_from_os ? os_lookup_ : nullptr);
  core_.events().configure(event_settings_of(next.extra_config));
  core_.start_over(next.configuration);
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
    return Refusal{Refusal::Kind::BadInput, excess.reason()};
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
  const auto current = registration();
  if (!current || !current->sent_no_config) return;
  Registration next = *current;
  next.configuration = default_;
  bring_into_force(std::move(next));
}

std::optional<Refusal> Gateway::check_sender(const Registration* registration, const std::string& rm_id) {
  if (registration != nullptr && registration->rm_id == rm_id) return std::nullopt;
  return Refusal{Refusal::Kind::WrongShim, fmt::format("the resource manager {} is not registered", excerpt(rm_id))};
}

std::optional<Refusal> Gateway::load(const std::string& config, Registration& into) const {
  into.sent_no_config = config.empty();
  LoadedConfig loaded = config.empty() && default_ ? LoadedConfig{default_} : load_config(config);
  if (!loaded.configuration) {
    log(Logger::Config, LogLevel::Warning, "refused a configuration: " + describe({loaded.errors.front()}));
    return Refusal{Refusal::Kind::BadInput, describe(loaded.errors)};
  }
  into.configuration = std::move(loaded.configuration);
  return std::nullopt;
}

void Gateway::bring_into_force(Registration next) {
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
