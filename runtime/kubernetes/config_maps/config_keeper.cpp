#include "runtime/kubernetes/config_maps/config_keeper.hpp"

#include <random>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace troupe::kube {
namespace {

using CopyState = StoredCopy::State;

// The stored copy in the API server's answer, or nothing if the answer does not say what is stored.
std::optional<StoredCopy> copy_in(const Answer& answer) {
  if (answer.status == 404) return StoredCopy{.flaw = fmt::format("there is no ConfigMap {}", last_good_name)};
  return answer.ok() ? std::optional(read_last_good(answer.body)) : std::nullopt;
}

}  // namespace

ConfigKeeper::ConfigKeeper(Gateway& gateway, std::string space, Reporter reporter, Io io)
    : gateway_(gateway),
      config_(gateway),
      space_(std::move(space)),
      reporter_(std::move(reporter)),
      io_(std::move(io)),
      backoff_(std::chrono::milliseconds(250), std::chrono::minutes(1), std::random_device()()) {}

std::vector<MapFinding> ConfigKeeper::findings() const {
  const std::optional<MapFinding>& refusal = config_.refusal();
  if (!refusal) return config_.warnings();
  return {{refusal->map, "Troupe refuses the configuration, and keeps the last good one: " + refusal->text}};
}

void ConfigKeeper::start(ApiClient::Task started) {
  const ApiClient::Task finish = [this, started = std::move(started)] {
    started_ = true;
    started();
  };
  config_.load();
  config_.running() ? finish() : start_from_copy(finish);
}

void ConfigKeeper::start_from_copy(const ApiClient::Task& started) {
  io_.send(get_last_good(space_), [this, started](const Answer& answer) {
    config_.load();  // the maps may have been repaired meanwhile
    const std::optional<StoredCopy> copy = copy_in(answer);
    const std::string failure = fmt::format("cannot read {}: {}", last_good_name, describe(answer));
    if (config_.running()) {
      started();
    } else if (answer.transient()) {
      complain(failure);
      io_.after(backoff_.next(answer.retry_after), [this, started] { start_from_copy(started); });
    } else if (!copy || copy->state != CopyState::Readable) {
      fail_to_start(copy ? copy->flaw : failure);
    } else if (const std::string cause = config_.fall_back_to(copy->content); !cause.empty()) {
      fail_to_start(fmt::format("{} is invalid too: {}", last_good_name, cause));
    } else {
      log(Logger::Config, LogLevel::Warning,
          fmt::format("starting from the last good configuration, in {}", last_good_name));
      started();
    }
  });
}

// Any replica posts this event, because without a configuration none may ever become the leader.
void ConfigKeeper::fail_to_start(const std::string& why_no_copy) {
  const std::string message =
      fmt::format("the configuration is invalid: {}; and there is no last good one to start from, as {}",
                  config_.refusal()->text, why_no_copy);
  Call call = call_for(config_.take_events().at(0));
  call.deadline = std::chrono::seconds(5);
  io_.send(std::move(call), [message](const Answer& /*answer*/) { throw std::runtime_error(message); });
}

void ConfigKeeper::maps_changed() {
  if (!started_ || !config_.load() || !leads_) return;
  post_events();
  save();
}

void ConfigKeeper::catch_up(ApiClient::Task done) {
  config_.load();
  if (!config_.refusal()) {
    done();
    return;
  }
  Call call = get_last_good(space_);
  call.deadline = std::chrono::seconds(5);  // nothing is scheduled meanwhile
  io_.send(std::move(call), [this, done = std::move(done)](const Answer& answer) {
    if (const auto copy = copy_in(answer)) adopt_if_later(*copy);
    done();
  });
}

void ConfigKeeper::find_first_load(std::function<void(Time)> done) {
  Call call = get_last_good(space_);
  call.deadline = std::chrono::seconds(2);  // nothing is scheduled meanwhile
  io_.send(std::move(call), [this, done = std::move(done)](const Answer& answer) {
    const std::optional<StoredCopy> copy = copy_in(answer);
    const bool is_same = copy && copy->state == CopyState::Readable && copy->content.same_content(config_.in_force());
    done(is_same ? copy->content.loaded : never);
  });
}

void ConfigKeeper::adopt_if_later(const StoredCopy& copy) {
  const LastGood& own = config_.in_force();
  if (!config_.refusal() || copy.state != CopyState::Readable) return;
  if (copy.content.loaded <= own.loaded || copy.content.same_content(own)) return;
  const std::string cause = config_.fall_back_to(copy.content);
  log(Logger::Config, LogLevel::Warning,
      fmt::format("{} holds a later good configuration than this process had; {}", last_good_name,
                  cause.empty() ? "it is now in force" : "it is refused: " + cause));
}

void ConfigKeeper::lead() {
  leads_ = true;
  post_events();
  save();
}

Call ConfigKeeper::call_for(const MapEvent& event) {
  const ObjectName map{.name = event.map, .uid = config_.maps().uid_of(event.map)};
  return create_config_map_event(space_, map, event.event, reporter_, gateway_.core().now(), ++event_serial_);
}

void ConfigKeeper::post_events() {
  constexpr int attempts = 10;
  for (const MapEvent& event : config_.take_events()) post(call_for(event), attempts);
}

// Posts an event. A retry has the same name, so it cannot make a second one.
void ConfigKeeper::post(const Call& call, int attempts_left) {
  io_.send(call, [this, call, attempts_left](const Answer& answer) {
    if (answer.transient() && attempts_left > 1) {
      io_.after(std::chrono::seconds(3), [this, call, attempts_left] { post(call, attempts_left - 1); });
    } else if (!answer.ok() && answer.status != 409) {
      log(Logger::Config, LogLevel::Warning, "cannot post an event about the configuration: " + describe(answer));
    }
  });
}

// Saves the last good configuration, one save at a time: a read, and then a write on condition that the copy has not
// changed since.
void ConfigKeeper::save() {
  save_again_ = std::exchange(saving_, true);
  if (save_again_) return;
  io_.send(get_last_good(space_), [this](const Answer& answer) {
    const std::optional<StoredCopy> copy = copy_in(answer);
    copy ? replace(*copy) : retry_save(answer);
  });
}

void ConfigKeeper::replace(const StoredCopy& copy) {
  adopt_if_later(copy);
  const LastGood& own = config_.in_force();
  const bool is_readable = copy.state == CopyState::Readable;
  // If the maps are in force they are the latest configuration, whatever the timestamps say.
  const bool is_stale = is_readable && !config_.is_current() && copy.content.loaded >= own.loaded;
  if (copy.state == CopyState::Newer) {
    complain(copy.flaw + "; it is left alone, so delete it for this Troupe to keep a copy of its own");
    end_save();
    return;
  }
  if (is_stale || (is_readable && copy.content.same_content(own))) {
    end_save();
    return;
  }
  std::optional<Call> call = write_last_good(space_, own, copy.resource_version);
  if (!call) {
    const std::string note = fmt::format(
        "the configuration is too large for {}, even packed, so a new process cannot fall back to it", last_good_name);
    complain(note);
    post(call_for({config_.maps().map_with_key(settings().policy_group + ".yaml"),
                   {.warning = true, .reason = "ConfigurationNotSaved", .note = note}}),
         1);
    end_save();
    return;
  }
  if (copy.state == CopyState::Damaged) complain(copy.flaw + "; the configuration in force replaces it");
  io_.send(std::move(*call), [this](const Answer& answer) {
    if (answer.ok()) last_complaint_.clear();
    answer.ok() ? end_save() : retry_save(answer);
  });
}

void ConfigKeeper::end_save() {
  backoff_.reset();
  saving_ = false;
  if (save_again_) save();
}

// A save is retried after a 403 too, as the rights may be granted after the program has started.
void ConfigKeeper::retry_save(const Answer& answer) {
  if (answer.status != 409) {
    complain(fmt::format("cannot keep the last good configuration in {}, and will try again: {}", last_good_name,
                         describe(answer)));
  }
  io_.after(backoff_.next(answer.retry_after), [this] {
    saving_ = false;
    save();
  });
}

void ConfigKeeper::complain(const std::string& text) {
  if (std::exchange(last_complaint_, text) != text) log(Logger::Config, LogLevel::Warning, text);
}

}  // namespace troupe::kube
