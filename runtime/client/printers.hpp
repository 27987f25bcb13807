#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "runtime/base/terminal_table.hpp"
#include "runtime/client/rest_reader.hpp"

// The REST API's answers as text for people. `now` is in nanoseconds since 1970.
namespace troupe::client {

// In ASCII, so that it holds nothing that a terminal would obey. An indent of -1 gives one line.
std::string json_text(const Json& value, int indent);

void print_queues(const Json& queues, std::ostream& out);
void print_applications(const Json& applications, std::int64_t now, std::ostream& out);
void print_nodes(const Json& nodes, std::ostream& out);
void print_devices(const Json& devices, std::ostream& out);
void print_why(const Json& application, const Json& why, std::int64_t now, std::ostream& out);

Table event_table();
void add_event(const Json& event, Table& table);

// The keys of an object of resources, with cores and memory first.
std::vector<std::string> types_in_order(const Json& resources);
// Such as `42s`, `3m05s` or `2d07h`.
std::string time_between(std::int64_t from, std::int64_t to);
// Such as `8 vcore, 32Gi memory`.
std::string resources_text(const Json& resources);
// Such as `1 ask` or `2 asks`.
std::string counted(std::int64_t count, const std::string& noun);

}  // namespace troupe::client
