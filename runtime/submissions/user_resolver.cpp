#include "runtime/submissions/user_resolver.hpp"

#include <cerrno>
#include <mutex>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <grp.h>
#include <pwd.h>

#include "messages/names.hpp"
#include "runtime/base/log.hpp"
#include "runtime/base/log_throttle.hpp"

namespace troupe {
namespace {

constexpr Duration groups_lifetime = std::chrono::seconds(300);
constexpr Duration failure_lifetime = std::chrono::seconds(30);
// A look-up in the background holds nobody up, so one that has failed is repeated sooner.
constexpr Duration background_failure_lifetime = std::chrono::seconds(3);

// Calls one of the C library's `_r` lookups, with a larger buffer for as long as it asks for one.
template <class Record, class Key>
bool look_up(int (*function)(Key, Record*, char*, std::size_t, Record**), Key key, Record& record,
             std::string& buffer) {
  Record* found = nullptr;
  buffer.resize(4096);
  while (function(key, &record, buffer.data(), buffer.size(), &found) == ERANGE) buffer.resize(buffer.size() * 2);
  return found != nullptr;
}

std::string failure_text(const std::string& user, std::string_view cause) {
  return fmt::format("the groups of {} cannot be looked up: {}", excerpt(user), cause);
}

}  // namespace

std::optional<std::vector<std::string>> groups_from_os(const std::string& user) {
  std::string buffer;
  passwd account{};
  if (!look_up(getpwnam_r, user.c_str(), account, buffer)) return std::nullopt;
  std::vector<gid_t> ids;
  int count = 16;
  do {
    ids.resize(static_cast<std::size_t>(count));
  } while (getgrouplist(user.c_str(), account.pw_gid, ids.data(), &count) < 0);
  ids.resize(static_cast<std::size_t>(count));
  std::vector<std::string> names;
  for (const gid_t id : ids) {
    group entry{};
    names.push_back(look_up(getgrgid_r, id, entry, buffer) ? entry.gr_name : std::to_string(id));
  }
  return names;
}

class UserResolver::Cache {
 public:
  struct Entry {
    UserGroups groups;
    Time until;
  };

  std::optional<Entry> find(const std::string& user) const {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(user);
    return found == entries_.end() ? std::nullopt : std::optional(found->second);
  }

  void put(const std::string& user, Entry entry, Time now) {
    const std::scoped_lock lock(mutex_);
    if (next_sweep_ <= now) {
      absl::erase_if(entries_, [&](const auto& each) { return each.second.until <= now; });
      next_sweep_ = now + groups_lifetime;
    }
    if (entries_.size() >= most_cached_users && !entries_.contains(user)) entries_.clear();
    entries_[user] = std::move(entry);
  }

  // Returns false if a look-up for this user is under way already.
  bool begin(const std::string& user) {
    const std::scoped_lock lock(mutex_);
    return under_way_.insert(user).second;
  }

  void end(const std::string& user) {
    const std::scoped_lock lock(mutex_);
    under_way_.erase(user);
  }

  // The failure of a recent look-up that ran out of time.
  std::optional<UserGroups> timeout(Time now) const {
    const std::scoped_lock lock(mutex_);
    return timeout_.until > now ? std::optional(timeout_.groups) : std::nullopt;
  }

  UserGroups fill(const GroupLookup& lookup, const std::string& user, Time now, Duration lifetime_of_failure) {
    Entry entry;
    try {
      entry.groups.names = lookup(user).value_or(std::vector<std::string>());
      entry.until = now + (entry.groups.names.empty() ? failure_lifetime : groups_lifetime);
    } catch (const LookupFailure& failure) {
      if (log_lines_.admit(now)) log(Logger::Core, LogLevel::Warning, failure_text(user, failure.what()));
      entry = {{.state = UserGroups::State::Failed, .failure = failure.what()}, now + lifetime_of_failure};
      const std::scoped_lock lock(mutex_);
      if (failure.timed_out) timeout_ = entry;
    }
    put(user, entry, now);
    return entry.groups;
  }

 private:
  mutable std::mutex mutex_;
  absl::flat_hash_map<std::string, Entry> entries_;
  absl::flat_hash_set<std::string> under_way_;
  Entry timeout_;
  Time next_sweep_;
  LogThrottle log_lines_;
};

UserResolver::UserResolver(GroupLookup lookup, RunInBackground run)
    : lookup_(std::move(lookup)), run_(std::move(run)), cache_(std::make_shared<Cache>()) {}

bool UserResolver::looks_up(const std::string& user, const std::vector<std::string>& given_groups) const {
  return lookup_ && given_groups.empty() && is_user_name(user);
}

UserGroups UserResolver::groups_of(const std::string& user, Time now) {
  const std::optional<Cache::Entry> cached = cache_->find(user);
  if (cached && cached->until > now) return cached->groups;
  if (!lookup_) return {.names = {user}};
  if (!run_) {
    // A request with many users would otherwise wait for a silent source once for each.
    const std::optional<UserGroups> timeout = cache_->timeout(now);
    return timeout ? *timeout : cache_->fill(lookup_, user, now, failure_lifetime);
  }
  if (cache_->begin(user)) {
    run_([cache = cache_, lookup = lookup_, user, now] {
      cache->fill(lookup, user, now, background_failure_lifetime);
      cache->end(user);
    });
  }
  return cached && !cached->groups.known() ? cached->groups : UserGroups{.state = UserGroups::State::Pending};
}

void UserResolver::resolve(ApplicationSpec& spec, Time now) {
  User& user = spec.user;
  if (!is_user_name(user.name)) {
    if (spec.forced) {
      user = {"nobody", {"nogroup"}};
    } else {
      spec.refusal = user.name.empty() ? "the user is empty" : "the user name " + excerpt(user.name) + " is malformed";
    }
  } else if (user.groups.empty()) {
    resolve(spec, groups_of(user.name, now));
  } else {
    cache_->put(user.name, {{.names = user.groups}, now + groups_lifetime}, now);
  }
}

void UserResolver::resolve(ApplicationSpec& spec, const UserGroups& groups) {
  User& user = spec.user;
  user.groups = groups.names;
  if (!user.groups.empty()) return;
  if (spec.forced) {
    user.groups = {"nogroup"};
  } else if (groups.known()) {
    spec.refusal = "the system does not know the user " + excerpt(user.name);
  } else {
    spec.refusal = failure_text(user.name, groups.failure);
  }
}

GroupLookup UserResolver::cached_lookup(GroupLookup fallback, Time now) const {
  return [cache = cache_, lookup = std::move(fallback),
          now](const std::string& user) -> std::optional<std::vector<std::string>> {
    const std::optional<Cache::Entry> cached = cache->find(user);
    if (cached && !cached->groups.known()) throw LookupFailure(cached->groups.failure);
    return cached && cached->until > now ? cached->groups.names : lookup(user);
  };
}

std::shared_ptr<UserResolver> make_resolver(const Configuration& configuration, const GroupSources& sources) {
  const GroupResolver resolver = configuration.group_resolver;
  const GroupLookup& lookup = resolver == GroupResolver::Ldap ? sources.ldap : sources.os;
  return std::make_shared<UserResolver>(resolver == GroupResolver::None ? nullptr : lookup, sources.run);
}

}  // namespace troupe
