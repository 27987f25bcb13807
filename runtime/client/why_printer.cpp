#include <ostream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "runtime/client/printers.hpp"
#include "runtime/wording/device_words.hpp"
#include "runtime/wording/human_amounts.hpp"

namespace troupe::client {
namespace {

std::string headline(const Json& application, std::int64_t now) {
  const std::string id = application.at("applicationID");
  const std::string status = application.at("status");
  const std::string queue = application.at("queueName");
  if (status == "degraded") {
    const Json& members = application.at("members");
    return fmt::format("{} is degraded in {}: it has {} of the {} members that it needs.", id, queue,
                       members.at("present").dump(), members.at("minimum").dump());
  }
  if (!application.contains("finishedTime")) return fmt::format("{} is {} in {}.", id, status, queue);
  const std::string ago = time_between(application.at("finishedTime"), now);
  if (status != "rejected") return fmt::format("{} {} {} ago, in {}.", id, status, ago, queue);
  return fmt::format("{} was rejected {} ago: {}", id, ago, application.value("rejectedMessage", ""));
}

void print_holdings(const Json& application, std::ostream& out) {
  for (const auto& [field, words] : {std::pair{"used", "It uses"}, std::pair{"placeholders", "Its placeholders hold"},
                                     std::pair{"pending", "It asks for another"}}) {
    const Json& resources = application.at(field);
    const bool is_all = field == std::string_view("pending") && application.at("allocations") == 0;
    if (!resources.empty())
      print_line(fmt::format("{} {}.", is_all ? "It asks for" : words, resources_text(resources)), out);
  }
  for (const Json& group : application.at("taskGroups")) {
    for (const auto& [field, fate] : {std::pair{"timedOut", "timed out"},
                                      {"lost", "went with a node"},
                                      {"preempted", "went by preemption"},
                                      {"deleted", "went by deletion"}}) {
      const std::int64_t count = group.at(field);
      if (count == 0) continue;
      print_line(fmt::format("{} of the task group {} {}.", counted(count, "placeholder"),
                             group.at("name").get<std::string>(), fate),
                 out);
    }
  }
}

void print_vacancies(const Json& application, std::int64_t now, std::ostream& out) {
  const Json& list = application.at("vacancyList");
  if (list.at("items").empty()) return;
  const Json& first = list.at("items").front();
  const std::string held = resources_text(application.at("held"));
  const std::string left = time_between(now, first.at("deadline"));
  if (const std::int64_t count = list.at("total"); count > 1) {
    print_line(fmt::format("It holds {} for {} lost members. The first hold ends in {}.", held, count, left), out);
  } else {
    const std::string where = first.contains("nodeID") ? "on " + first.at("nodeID").get<std::string>() : "of quota";
    print_line(fmt::format("It holds {} {} for a lost member, for another {}.", held, where, left), out);
  }
}

void print_holders(const Json& reason, std::ostream& out) {
  const std::string type = reason.value("resource", "");
  std::vector<RoundedAmount> amounts;
  for (const Json& holder : reason.at("holders")) amounts.push_back({holder.at("used").get<std::int64_t>()});
  const std::vector<std::string> shown = human_amounts(type, amounts);
  Table table({{"LARGEST HOLDERS"}, {type_label(type), Table::Align::Right}}, "  ");
  for (std::size_t index = 0; index < shown.size(); ++index) {
    table.add({reason.at("holders").at(index).at("applicationID").get<std::string>(), shown[index]});
  }
  table.print(out << '\n');
}

void print_obstacles(const Json& nodes, std::ostream& out) {
  Table table({{"OBSTACLE"}, {"NODES", Table::Align::Right}}, "  ");
  for (const auto& entry : nodes.items()) table.add({entry.key(), entry.value().dump()});
  table.print(out << '\n');
}

void print_leaving(const Json& leaving, std::int64_t now, std::ostream& out) {
  Table table({{"LEAVING"}, {"APPLICATION"}, {"NODE"}, {"NOTICE LEFT", Table::Align::Right}}, "  ");
  for (const Json& pod : leaving) {
    table.add({pod.at("pod").get<std::string>(), pod.value("applicationID", "-"), pod.at("nodeID").get<std::string>(),
               pod.contains("evictAt") ? time_between(now, pod.at("evictAt")) : "-"});
  }
  table.print(out << '\n');
}

// The message, and how far off the time that it names is.
std::string with_time_left(const Json& object, std::int64_t now, const Json& time) {
  std::string message = object.at("message");
  if (time.is_null()) return message;
  const std::string left = time_between(now, time);
  return fmt::format("{} That is in {}.", message, left == "0s" ? "under a second" : left);
}

void print_reason(const Json& reason, std::int64_t now, std::ostream& out) {
  const std::int64_t asks = reason.at("asks");
  const std::string code = reason.at("code");
  print_line(asks == 0 ? code : fmt::format("{} ({})", code, counted(asks, "ask")), out << '\n');
  print_line("  " + with_time_left(reason, now, reason.value("deadline", Json())), out);
  if (reason.contains("help")) print_line("  " + reason.at("help").get<std::string>(), out);
  if (reason.contains("preemption")) {
    const Json& preemption = reason.at("preemption");
    print_line("  " + preemption.at("message").get<std::string>(), out);
    if (preemption.contains("leaving")) print_leaving(preemption.at("leaving"), now, out);
  }
  if (reason.contains("holders")) print_holders(reason, out);
  if (reason.contains("nodes")) print_obstacles(reason.at("nodes"), out);
}

}  // namespace

void print_why(const Json& application, const Json& why, std::int64_t now, std::ostream& out) {
  print_line(headline(application, now), out);
  for (const Json& act : application.value("acts", Json::array())) print_line(act.at("message"), out);
  print_holdings(application, out);
  print_vacancies(application, now, out);
  if (why.contains("position")) {
    out << fmt::format("It is number {} of {} waiting in its queue.\n", why.at("position").get<std::int64_t>(),
                       why.at("waitingInQueue").get<std::int64_t>());
  }
  for (const Json& level : why.value("fairShare", Json::array())) print_line(level.at("message"), out);
  if (why.contains("start")) print_line(with_time_left(why.at("start"), now, why.value("estimatedStart", Json())), out);
  if (why.at("reasons").empty() && !application.contains("finishedTime")) {
    const std::string status = application.at("status");
    if (status == "idle") {
      out << "It has asked for nothing. A pod that lacks a claim or a DeviceClass cannot ask yet, and its events say "
             "so.\n";
    } else {
      out << (status == "degraded" ? "No replacement waits.\n" : "It waits for nothing.\n");
    }
  }
  for (const Json& reason : why.at("reasons")) print_reason(reason, now, out);
}

}  // namespace troupe::client
