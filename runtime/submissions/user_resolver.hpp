#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "messages/requests.hpp"

namespace troupe {

// Looks up a user's groups. Returns nothing if there is no such user. It may block.
using GroupLookup = std::function<std::optional<std::vector<std::string>>(const std::string& user)>;

// The system's user and group databases.
std::optional<std::vector<std::string>> groups_from_os(const std::string& user);

// Resolves an application's user and groups, on the caller's thread and before any actor sees it.
class UserResolver {
 public:
  // With no lookup, a user is in the one group of the same name.
  explicit UserResolver(GroupLookup lookup) : lookup_(std::move(lookup)) {}

  // A resolver that starts with what this one knows, and teaches it nothing.
  std::shared_ptr<UserResolver> copy() const { return std::make_shared<UserResolver>(lookup_); }
  // Fills in the groups, or the refusal.
  void resolve(ApplicationSpec& spec, Time now);

 private:
  struct Known {
    std::vector<std::string> groups;  // empty if the lookup failed
    Time until;
  };

  std::vector<std::string> groups_of(const std::string& user, Time now);
  void remember(const std::string& user, const std::vector<std::string>& groups, Time now);

  GroupLookup lookup_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, Known> known_;
  Time next_sweep_;
};

}  // namespace troupe
