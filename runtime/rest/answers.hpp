#pragma once

#include <string>

#include "messages/views.hpp"
#include "runtime/base/json_writer.hpp"
#include "runtime/rest/route.hpp"

// What the routes' handlers share.
namespace troupe {

template <class Write>
HttpResponse json_answer(const Write& write) {
  JsonWriter json;
  write(json);
  return {.body = json.take()};
}

// `list` writes the items, and returns how many there are before paging.
template <class List>
HttpResponse list_answer(const List& list) {
  JsonWriter json;
  std::size_t total = 0;
  json.array([&] { total = list(json); });
  return {.body = json.take(), .headers = {{"X-Total-Count", std::to_string(total)}}};
}

HttpError unknown(const std::string& kind, const std::string& name);
// Sends the query to the partition that the path names. The view has only what the caller may see, but for the users in
// the queues' limits and past use, and the claims on devices.
PartitionView ask_partition(const RouteCall& call, Query query);
// The same for any caller. It is for counting.
PartitionView ask_for_all_tenants(const RouteCall& call, Query query);
// A text that may name anyone, such as an error's. A team member gets a note in its place.
std::string free_text_for(const TeamMemberPtr& member, const std::string& text);
// The path's application or node. Browsers cannot put `.` or `..` in a path, so `-` stands for the parameter `id`.
std::string named(const RouteCall& call, const std::string& kind);
// Returns the path in lower case. Throws a 400 if it is malformed.
std::string checked_queue_path(const std::string& path);
// Empty for the root.
std::string parent_of(const std::string& queue_path);

}  // namespace troupe
