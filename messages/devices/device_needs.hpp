#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "messages/devices/device.hpp"
#include "messages/resources.hpp"

// The devices that an ask wants, and those that it has got.
namespace troupe {

class DeviceSelector;

// Selectors that a device must pass, in this order. Nodes match their devices once for each ID.
struct DeviceQuery {
  std::uint64_t id = 0;  // given by the shim, and never used for other selectors
  std::vector<std::shared_ptr<const DeviceSelector>> selectors;
};

using DeviceQueryPtr = std::shared_ptr<const DeviceQuery>;

// A node's capacity in each of the types is the devices of the class that it reaches, unless it advertises the type.
struct DeviceClass {
  DeviceQueryPtr query;
  std::vector<ResourceType> types;
};

// One way to meet a request.
struct DeviceOption {
  std::string name;                  // `request`, or `request/alternative`
  DeviceQueryPtr query;              // the selectors of its class, and then its own
  std::vector<ResourceType> types;   // those of its class; each device counts as 1 of each
  std::optional<std::size_t> count;  // none: all that match
  bool admin_access = false;         // it may take devices that are held, and neither holds nor counts any
  NamedAmounts capacity;             // the least that a device must have, and the size of a share
  std::vector<Toleration> tolerations;
  // On a node that advertises this type, the option takes no device, and counts only as that type.
  std::optional<ResourceType> unless_advertised;
};

// The first option that allows a full solution is taken.
using DeviceRequest = std::vector<DeviceOption>;

// The devices of some requests must all have an attribute, with equal or with distinct values.
struct AttributeRule {
  std::vector<std::string> requests;  // of requests or of single options; empty for all
  std::string attribute;              // with its domain
  bool distinct = false;
};

struct ClaimNeeds {
  std::vector<DeviceRequest> requests;
  std::vector<AttributeRule> rules;
};

// An ask's claims that have no devices yet. The planner caches by this address, so equal needs should share one object.
struct DeviceNeeds {
  std::vector<ClaimNeeds> claims;
};

// The claims that an ask uses, whether or not they have devices.
struct DeviceClaims {
  // As in DeviceHold. The first are those of its DeviceNeeds, in that order.
  std::vector<std::string> ids;
  // The part of its size that stands for those needs. Once it is placed, what it really got counts instead.
  Resources counted;

  bool operator==(const DeviceClaims&) const = default;
};

struct DevicePick {
  std::string option;  // its name
  std::string pool;    // its key
  DeviceHold hold;
  bool admin_access = false;

  bool operator==(const DevicePick&) const = default;
};

// What the scheduler has chosen for an ask's needs. A claim that another allocation has been given devices for, and an
// option that the node meets with an advertised resource, have no picks.
struct DevicePicks {
  std::vector<DevicePick> devices;  // by claim, and then by request
  Resources counted;                // takes the place of DeviceClaims::counted
  std::size_t later_options = 0;    // how many options were passed over

  bool operator==(const DevicePicks&) const = default;
};

inline constexpr std::size_t max_devices_per_claim = 32;

// The least that the claim counts as, whichever options and node it gets.
Resources least_count_of(const ClaimNeeds& claim);
// No picks for the needs count as more than this.
Resources most_count_of(const DeviceNeeds& needs);

}  // namespace troupe
