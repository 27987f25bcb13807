#pragma once

#include <optional>
#include <string>

#include "messages/time.hpp"
#include "runtime/kubernetes/api/call.hpp"

namespace troupe::kube {

struct Lease {
  std::string version;
  std::string holder;   // empty: it is free
  Duration duration{};  // zero if it states none
  std::string json;     // all of it, so that an update keeps what others have added
  std::string address;  // of its holder, if that has given one
};

// Parses a Lease. Returns nothing if the text is not a stored one.
std::optional<Lease> read_lease(std::string json);

// Makes the calls about one Lease.
struct LeaseName {
  std::string space;
  std::string name;

  std::string watch_path() const;
  Call get() const;
  // Succeeds only if `last` is still the stored version, or if there is still none. An empty holder frees the Lease.
  Call put(const std::optional<Lease>& last, const std::string& holder, Duration duration, Time now,
           const std::string& address = {}) const;
};

}  // namespace troupe::kube
