#include "runtime/client/printers.hpp"

#include <algorithm>
#include <ostream>
#include <set>

#include <absl/strings/str_join.h>
#include <absl/time/time.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "messages/duration_text.hpp"
#include "runtime/wording/device_words.hpp"
#include "runtime/wording/human_amounts.hpp"

namespace troupe::client {
namespace {

constexpr auto right = Table::Align::Right;

// Cores and memory come first.
struct TypeOrder {
  static int rank(const std::string& type) { return type == "vcore" ? 0 : 1 + static_cast<int>(type != "memory"); }
  bool operator()(const std::string& one, const std::string& other) const {
    return rank(one) == rank(other) ? one < other : rank(one) < rank(other);
  }
};
using Types = std::set<std::string, TypeOrder>;

void add_types(const Json& resources, Types& types) {
  for (const auto& entry : resources.items()) types.insert(entry.key());
}

std::int64_t amount_in(const Json& object, const char* field, const std::string& type) {
  return object.at(field).value(type, std::int64_t{0});
}

// The cells for some resource amounts. A dash stands for an absent amount.
std::vector<std::string> amount_cells(const Json& object, const std::vector<const char*>& fields,
                                      const std::string& type) {
  std::vector<RoundedAmount> amounts;
  amounts.reserve(fields.size());
  for (const char* field : fields) amounts.push_back({amount_in(object, field, type)});
  std::vector<std::string> cells = human_amounts(type, amounts);
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (!object.at(fields[index]).contains(type)) cells[index] = "-";
  }
  return cells;
}

std::string applications_cell(const Json& queue) {
  const std::int64_t waiting = queue.at("waitingApplications");
  return fmt::format("{}{}", queue.at("applications").get<std::int64_t>(),
                     waiting == 0 ? "" : fmt::format(" ({} waiting)", waiting));
}

// A row for each resource. The first begins with `label`, and the others with `lines`, which carry the tree down.
void add_queue(const Json& queue, const std::string& label, const std::string& lines, Table& table) {
  Types types;
  for (const char* field : {"used", "guaranteed", "max", "pending"}) add_types(queue.at(field), types);
  if (types.empty()) table.add({label, "-", "-", "-", "-", "-", "-", applications_cell(queue)});
  for (const std::string& type : types) {
    auto cells = amount_cells(queue, {"used", "guaranteed", "effectiveMax", "borrowed", "pending"}, type);
    const bool is_own_max =
        queue.at("max").contains(type) && amount_in(queue, "max", type) == amount_in(queue, "effectiveMax", type);
    if (!is_own_max && cells[2] != "-") cells[2] = "(" + cells[2] + ")";
    const bool is_first = type == *types.begin();
    table.add({is_first ? label : lines, type_label(type), cells[0] == "-" ? "0" : cells[0], cells[1], cells[2],
               cells[3], cells[4], is_first ? applications_cell(queue) : ""});
  }
}

void print_fair_shares(const Json& queues, std::ostream& out) {
  constexpr std::size_t most_users = 10;
  Table table({{"FAIR SHARE OF"}, {"PAST USE", right}, {"FAIR PART", right}, {"HALF-LIFE", right}});
  bool has_rows = false;
  for (const Json& queue : queues) {
    if (!queue.contains("fairShare")) continue;
    const Json& share = queue.at("fairShare");
    const std::string path = queue.at("queueName");
    if (share.contains("pastUse")) {
      table.add({path, human_share(share.at("pastUse")), human_share(share.at("fairPart")),
                 format_duration(Duration(share.at("halfLife").get<std::int64_t>()))});
    }
    const Json users = share.value("users", Json::array());
    for (std::size_t place = 0; place < std::min(users.size(), most_users); ++place) {
      table.add({fmt::format("{}, user {}", path, users[place].at("user").get<std::string>()),
                 human_share(users[place].at("pastUse")), "", ""});
    }
    has_rows |= share.contains("pastUse") || !users.empty();
  }
  if (has_rows) table.print(out << '\n');
}

std::string status_cell(const Json& application) {
  std::string status = application.at("status");
  if (status != "degraded") return status;
  const Json& members = application.at("members");
  return fmt::format("{} ({} of {})", status, members.at("present").dump(), members.at("minimum").dump());
}

std::string holding_cell(const Json& application) {
  Json held = Json::object();
  for (const char* field : {"used", "placeholders", "held"}) {
    for (const auto& entry : application.at(field).items()) {
      held[entry.key()] =
          saturated(Amount{held.value(entry.key(), std::int64_t{0})} + entry.value().get<std::int64_t>());
    }
  }
  return held.empty() ? "-" : resources_text(held);
}

std::string use_cell(const Json& node, const std::string& type) {
  const Amount used = amount_in(node, "used", type);
  const Amount capacity = amount_in(node, "capacity", type);
  if (used == 0 && capacity == 0) return "-";
  const auto shown = human_amounts(type, {{used}, {capacity}});
  return fmt::format("{}/{} {:>4}", shown[0], shown[1],
                     capacity > 0 ? fmt::format("{}%", saturated(used * 100 / capacity)) : "");
}

}  // namespace

std::string json_text(const Json& value, int indent) { return value.dump(indent, ' ', true) + '\n'; }

void print_queues(const Json& queues, std::ostream& out) {
  std::map<std::string, std::vector<const Json*>> children;
  for (const Json& queue : queues) children[queue.at("parent").get<std::string>()].push_back(&queue);
  Table table({{"QUEUE"},
               {"RESOURCE"},
               {"USED", right},
               {"GUARANTEED", right},
               {"MAXIMUM", right},
               {"BORROWED", right},
               {"PENDING", right},
               {"APPS"}});
  const std::function<void(const std::string&, const std::string&)> add_children = [&](const std::string& parent,
                                                                                       const std::string& lines) {
    const std::vector<const Json*> siblings = std::move(children[parent]);
    for (const Json* queue : siblings) {
      const std::string path = queue->at("queueName");
      std::string label = lines;
      std::string below = lines;
      if (!parent.empty()) {
        label += queue == siblings.back() ? "└─ " : "├─ ";
        below += queue == siblings.back() ? "   " : "│  ";
      }
      label += path.substr(path.rfind('.') + 1);
      if (queue->at("draining").get<bool>()) label += " (draining)";
      add_queue(*queue, label, children.contains(path) ? below + "│" : below, table);
      add_children(path, below);
    }
  };
  add_children("", "");
  table.print(out);
  print_fair_shares(queues, out);
}

void print_applications(const Json& applications, std::int64_t now, std::ostream& out) {
  Table table({{"APPLICATION"},
               {"QUEUE"},
               {"USER"},
               {"STATE"},
               {"AGE", right},
               {"PLACED", right},
               {"WAITING", right},
               {"REASON"},
               {"HOLDS"}});
  for (const Json& each : applications) {
    table.add({each.at("applicationID"), each.at("queueName"), each.at("user"), status_cell(each),
               time_between(each.at("submissionTime"), now), each.at("allocations").dump(),
               each.at("waitingAsks").dump(),
               each.contains("reason") ? each.at("reason").at("code").get<std::string>() : "-", holding_cell(each)});
  }
  table.print(out);
}

void print_nodes(const Json& nodes, std::ostream& out) {
  Types types;
  for (const Json& node : nodes) {
    for (const char* field : {"capacity", "used"}) add_types(node.at(field), types);
  }
  std::vector<Table::Column> columns{{"NODE"}, {"STATE"}};
  for (const std::string& type : types) columns.push_back({type_label(type), right});
  const bool has_causes =
      std::any_of(nodes.begin(), nodes.end(), [](const Json& node) { return node.contains("cause"); });
  if (has_causes) columns.push_back({"CAUSE"});
  Table table(std::move(columns));
  for (const Json& node : nodes) {
    std::vector<std::string> row{node.at("nodeID").get<std::string>(), node.at("state").get<std::string>()};
    for (const std::string& type : types) row.push_back(use_cell(node, type));
    if (has_causes) row.push_back(node.value("cause", ""));
    table.add(row);
  }
  table.print(out);
}

void print_devices(const Json& devices, std::ostream& out) {
  Table table({{"NODE"}, {"POOL"}, {"DEVICE"}, {"DESCRIPTION"}, {"STATE"}, {"CLAIM"}, {"PODS"}});
  for (const Json& device : devices) {
    const std::string description = device.at("description");
    std::vector<std::string> row{device.value("nodeID", "-"),
                                 device.at("pool"),
                                 device.at("name"),
                                 description.empty() ? "-" : description,
                                 device.at("state"),
                                 "-",
                                 "-"};
    if (device.at("claims").empty()) table.add(row);
    for (const Json& claim : device.at("claims")) {
      const Json& pods = claim.at("pods");
      row[5] = claim.at("claim");
      row[6] = pods.empty() ? "-" : pods.front().at("pod").get<std::string>();
      if (pods.size() > 1) row[6] += fmt::format(" and {} more", pods.size() - 1);
      table.add(row);
      row.assign(row.size(), "");
    }
  }
  table.print(out);
}

Table event_table() {
  // The columns are wide from the start, because later rows cannot move those already printed.
  return Table(
      {{.title = "TIME", .width = 19}, {.title = "TYPE", .width = 9}, {.title = "OBJECT", .width = 24}, {"MESSAGE"}});
}

void add_event(const Json& event, Table& table) {
  const absl::Time time = absl::FromUnixNanos(event.at("time").get<std::int64_t>());
  const bool is_of_a_pod = event.at("type") == "request" && event.contains("pod");
  table.add({absl::FormatTime("%Y-%m-%d %H:%M:%S", time, absl::LocalTimeZone()), event.at("type"),
             event.at(is_of_a_pod ? "pod" : "objectID"),
             (event.at("warning").get<bool>() ? "Warning: " : "") + event.at("message").get<std::string>()});
}

std::string time_between(std::int64_t from, std::int64_t to) {
  const std::int64_t seconds = saturated(std::max<Amount>(Amount{to} - from, 0) / 1'000'000'000);
  const std::int64_t minutes = seconds / 60;
  const std::int64_t hours = minutes / 60;
  if (minutes == 0) return fmt::format("{}s", seconds);
  if (hours == 0) return fmt::format("{}m{:02}s", minutes, seconds % 60);
  return hours < 24 ? fmt::format("{}h{:02}m", hours, minutes % 60) : fmt::format("{}d{:02}h", hours / 24, hours % 24);
}

std::vector<std::string> types_in_order(const Json& resources) {
  Types types;
  add_types(resources, types);
  return {types.begin(), types.end()};
}

std::string resources_text(const Json& resources) {
  std::vector<std::string> parts;
  for (const std::string& type : types_in_order(resources)) {
    const std::int64_t amount = resources.at(type);
    parts.push_back(human_amount(type, amount) + " " + type_label(type, amount == 1));
  }
  return absl::StrJoin(parts, ", ");
}

std::string counted(std::int64_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace troupe::client
