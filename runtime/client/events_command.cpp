#include "runtime/client/events_command.hpp"

#include <ostream>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/client/pod_names.hpp"
#include "runtime/client/printers.hpp"

namespace troupe::client {
namespace {

constexpr int events_per_poll = 1000;

class EventReader {
 public:
  EventReader(const Options& options, const Environment& environment, const RestReader& api)
      : options_(options), environment_(environment), api_(api) {}

  void run() {
    if (!options_.partition.empty()) api_.get_in_partition("/nodes", {{"limit", "1"}});  // fails if it is unknown
    const Json batch = fetch_events(options_.limit, "");
    const std::size_t count = batch.at("events").size();
    if (count == 0 && !options_.follow) {
      note("No event matches.");
      return;
    }
    show_events(batch);
    if (options_.follow) {
      follow();
    } else if (std::cmp_equal(count, options_.limit)) {
      note(fmt::format("Showing the latest {}. A higher --limit goes further back.", counted(options_.limit, "event")));
    }
  }

 private:
  void note(const std::string& text) const { print_line(text, environment_.err); }

  Json fetch_events(int count, const std::string& after) const {
    return api_.get("/troupe/v1/events", {{"count", std::to_string(count)},
                                          {"after", after},
                                          {"objectID", pod_ ? "" : options_.object},
                                          {"pod", pod_.value_or("")},
                                          {"namespace", pod_ ? "" : options_.cluster.space},
                                          {"type", options_.type},
                                          {"partition", options_.partition}});
  }

  void show_events(const Json& batch) {
    for (const Json& event : batch.at("events")) {
      if (options_.json) {
        environment_.out << json_text(event, -1);
      } else {
        add_event(event, event_table_);
      }
    }
    if (!options_.json) event_table_.print(environment_.out);
    environment_.out.flush();
    instance_ = batch.at("instance");
    last_event_ = batch.at("last");
  }

  // Prints the new events, and returns whether more are waiting.
  bool poll_events() {
    const Json batch = fetch_events(events_per_poll, std::to_string(last_event_));
    if (batch.at("instance").get<std::string>() != instance_) {
      note("The scheduler has restarted.");
      instance_ = batch.at("instance");
      last_event_ = -1;
      return true;
    }
    const std::int64_t missed = batch.at("lowestID").get<std::int64_t>() - last_event_ - 1;
    if (missed > 0) note(fmt::format("The scheduler dropped {} before they were read.", counted(missed, "event")));
    const std::int64_t before = last_event_;
    show_events(batch);
    return last_event_ > before && last_event_ < batch.at("highestID").get<std::int64_t>();
  }

  void follow() {
    bool is_behind = false;
    bool is_down = false;
    while (environment_.out && (is_behind || environment_.pause())) {
      try {
        is_behind = poll_events();
        is_down = false;
      } catch (const Outage&) {
        if (!is_down) note("The scheduler does not answer. Waiting for it; Ctrl-C stops.");
        is_down = true;
        is_behind = false;
      }
    }
  }

  const Options& options_;
  const Environment& environment_;
  const RestReader& api_;
  std::optional<std::string> pod_ = pod_named_by(options_);
  Table event_table_ = event_table();
  std::string instance_;
  std::int64_t last_event_ = -1;
};

}  // namespace

void events(const Options& options, const Environment& environment, const RestReader& api) {
  EventReader(options, environment, api).run();
}

}  // namespace troupe::client
