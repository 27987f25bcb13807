#pragma once

#include <string>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "runtime/history/database.hpp"
#include "runtime/history/spaces.hpp"

// The conditions that searches of runs and of usage share.
namespace troupe::history {

inline std::string like_escaped(const std::string& text) {
  return absl::StrReplaceAll(text, {{"!", "!!"}, {"%", "!%"}, {"_", "!_"}});
}

// In any letter case. SQLite's `like` ignores case by itself.
inline std::string contains(Sql& sql, const Database& database, std::string_view column, const std::string& text) {
  return fmt::format("{} {} {} escape '!'", column, database.is_postgres() ? "ilike" : "like",
                     sql.bind('%' + like_escaped(text) + '%'));
}

// Appends the conditions for those of these that are not empty.
inline void add_owner(Sql& sql, const std::string& queue, const std::string& user, const std::string& space) {
  if (!queue.empty()) {
    sql.text += " and (queue = " + sql.bind(queue);
    sql.text += " or queue like " + sql.bind(like_escaped(queue) + ".%") + " escape '!')";
  }
  if (!user.empty()) sql.text += " and user_name = " + sql.bind(user);
  if (!space.empty()) sql.text += " and namespace = " + sql.bind(space);
}

inline void add_spaces(Sql& sql, const Spaces& spaces) {
  if (!spaces) return;
  sql.text += " and namespace in (null";
  for (const std::string& space : *spaces) sql.text += ", " + sql.bind(space);
  sql.text += ')';
}

}  // namespace troupe::history
