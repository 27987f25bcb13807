#pragma once

#include <functional>
#include <string>

#include "runtime/base/json_writer.hpp"
#include "runtime/history/source.hpp"
#include "runtime/rest/route.hpp"

// What the routes of the history share.
namespace troupe::history {

// A parameter that is a span back from now, such as `30d`, a date, an RFC 3339 time, or nanoseconds since 1970.
std::optional<Time> time_parameter(const RouteCall& call, const std::string& name);
// The parameter `queue`, checked. Empty if it is absent.
std::string queue_parameter(const RouteCall& call);

// The fields that say where the history is kept and whether that works.
void put_status(JsonWriter& json, const Keeper& keeper, const TeamMemberPtr& member);

// Answers with an object: the fields that `fill` writes, and `history`. `fill` runs on another thread, and may outlive
// the call.
HttpResponse answer(Source& source, const RouteCall& call, Keeper::Need need,
                    std::function<void(Database&, JsonWriter&)> fill);

}  // namespace troupe::history
