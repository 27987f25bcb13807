#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/gateway.hpp"
#include "runtime/kubernetes/config_maps/last_good.hpp"
#include "runtime/kubernetes/config_maps/map_pair.hpp"
#include "runtime/kubernetes/objects/write.hpp"

namespace troupe::kube {

struct MapEvent {
  std::string map;
  Event event;
};

// Decides which configuration is in force, and which events to report about it. It logs, but calls no API server.
class ConfigMaps {
 public:
  explicit ConfigMaps(Gateway& gateway) : gateway_(gateway) {}

  MapPair& maps() { return maps_; }

  // Brings the maps into force, or records why not; the first to load registers with the core. Returns whether the maps
  // had changed.
  bool load();
  // Brings a stored copy into force in place of maps that are refused. Returns the cause if it is invalid too.
  std::string fall_back_to(const LastGood& copy);

  // The settings in force. Empty until a configuration has loaded.
  const std::optional<Settings>& running() const { return running_; }
  // The configuration in force, in the form in which it is stored.
  const LastGood& in_force() const { return in_force_; }
  // Whether the configuration in force is what the maps now hold.
  bool is_current() const { return is_current_; }
  // Empty unless the maps are refused.
  const std::optional<MapFinding>& refusal() const { return refusal_; }

  // About the latest maps that were accepted.
  const std::vector<MapFinding>& warnings() const { return warnings_; }

  // Takes the events that are not yet reported and still apply. A standby does not call this, so that it can report
  // them when it takes over.
  std::vector<MapEvent> take_events();

 private:
  // Returns the cause of a refusal, or nothing.
  std::string bring_into_force(Settings settings, Time loaded);
  void refuse(const std::vector<MapFinding>& faults);
  void accept(std::vector<MapFinding> warnings);

  Gateway& gateway_;
  MapPair maps_;
  std::optional<MapPair> last_read_;
  std::optional<Settings> running_;
  LastGood in_force_;
  bool is_current_ = false;
  bool is_frozen_ = false;  // by service.enableConfigHotRefresh, in the maps and not in a copy
  std::optional<MapFinding> refusal_;
  std::vector<MapFinding> warnings_;
  std::optional<MapFinding> reported_refusal_;
  std::vector<MapFinding> reported_warnings_;
};

}  // namespace troupe::kube
