#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "runtime/kubernetes/api/api_client.hpp"
#include "runtime/kubernetes/api/backoff.hpp"
#include "runtime/kubernetes/config_maps/config_maps.hpp"

namespace troupe::kube {

// Makes the API calls that ConfigMaps needs: it reads and writes the last good configuration, and posts the events.
// Everything runs on the client's loop.
class ConfigKeeper {
 public:
  struct Io {
    std::function<void(Call, ApiClient::OnAnswer)> send;  // fenced by the election, if there is one
    std::function<void(std::chrono::nanoseconds, ApiClient::Task)> after;
  };

  ConfigKeeper(Gateway& gateway, std::string space, Reporter reporter, Io io);
  ConfigKeeper(const ConfigKeeper&) = delete;
  ConfigKeeper& operator=(const ConfigKeeper&) = delete;

  MapPair& maps() { return config_.maps(); }
  // The settings in force. Valid only once `start` has called back.
  const Settings& settings() const { return *config_.running(); }

  // When this process, or the one whose copy it took, loaded the configuration in force.
  Time loaded() const { return config_.in_force().loaded; }
  // Why the maps are refused, or else their warnings.
  std::vector<MapFinding> findings() const;

  // Brings the maps into force, or else the copy, and then calls `started`. With neither, a callback throws.
  void start(ApiClient::Task started);
  void maps_changed();
  // For a standby that takes over, and may have missed a good configuration between two looks at the maps.
  void catch_up(ApiClient::Task done);
  // Gives the time at which some process first loaded the configuration in force, or `never` if the copy does not say.
  void find_first_load(std::function<void(Time)> done);
  // Makes this replica the leader, which saves the configuration and posts the events.
  void lead();

 private:
  void start_from_copy(const ApiClient::Task& started);
  void fail_to_start(const std::string& why_no_copy);
  void adopt_if_later(const StoredCopy& copy);
  void post_events();
  void post(const Call& call, int attempts_left);
  Call call_for(const MapEvent& event);
  void save();
  void replace(const StoredCopy& copy);
  void end_save();
  void retry_save(const Answer& answer);
  void complain(const std::string& text);

  Gateway& gateway_;
  ConfigMaps config_;
  std::string space_;
  Reporter reporter_;
  Io io_;
  Backoff backoff_;
  bool started_ = false;
  bool leads_ = false;
  bool saving_ = false;      // a call or the wait for a retry is under way
  bool save_again_ = false;  // as the configuration changed meanwhile
  std::string last_complaint_;
  std::uint64_t event_serial_ = 0;
};

}  // namespace troupe::kube
