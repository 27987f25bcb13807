#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "messages/configuration.hpp"
#include "messages/requests.hpp"

namespace troupe {

// The source of groups has given no answer, which says nothing about the user.
struct LookupFailure : std::runtime_error {
  explicit LookupFailure(const std::string& cause, bool timed_out = false)
      : std::runtime_error(cause), timed_out(timed_out) {}

  bool timed_out;
};

// Looks up a user's groups. Returns nothing if there is no such user. It may block, and may throw LookupFailure.
using GroupLookup = std::function<std::optional<std::vector<std::string>>(const std::string& user)>;

// Runs a task on another thread.
using RunInBackground = std::function<void(std::function<void()>)>;

// The system's user and group databases.
std::optional<std::vector<std::string>> groups_from_os(const std::string& user);

// The look-ups that a configuration can choose from.
struct GroupSources {
  GroupLookup os = groups_from_os;
  GroupLookup ldap = [](const std::string& /*user*/) -> std::nullopt_t {
    throw LookupFailure("there is no directory");
  };
  RunInBackground run;  // null: a look-up blocks whoever needs it
};

// What is known of a user's groups.
struct UserGroups {
  enum class State : std::uint8_t { Known, Pending, Failed };

  State state = State::Known;
  std::vector<std::string> names;  // empty if there is no such user
  std::string failure;             // the cause, if the state is Failed

  bool known() const { return state == State::Known; }
};

// Resolves an application's user and groups, before any actor sees it. Any thread may call it.
class UserResolver {
 public:
  static constexpr std::size_t most_cached_users = 65'536;

  // With no lookup, a user is in the one group of the same name.
  explicit UserResolver(GroupLookup lookup, RunInBackground run = nullptr);

  // Whether this user's groups may have to be looked up.
  bool looks_up(const std::string& user, const std::vector<std::string>& given_groups) const;
  // The cached answer, or else that of a new look-up. One that runs in the background is Pending until a later call
  // finds its answer. A failure stands until a later look-up ends.
  UserGroups groups_of(const std::string& user, Time now);
  // Fills in the groups, or the refusal.
  void resolve(ApplicationSpec& spec, Time now);
  // The same, with an answer that groups_of() has given.
  static void resolve(ApplicationSpec& spec, const UserGroups& groups);

  // A look-up that repeats this resolver's failures, and its answers as of `now`. It leaves other users to `fallback`.
  GroupLookup cached_lookup(GroupLookup fallback, Time now) const;

 private:
  class Cache;

  GroupLookup lookup_;
  RunInBackground run_;
  std::shared_ptr<Cache> cache_;  // shared with the look-ups that run
};

// The resolver that the configuration asks for.
std::shared_ptr<UserResolver> make_resolver(const Configuration& configuration, const GroupSources& sources);

}  // namespace troupe
