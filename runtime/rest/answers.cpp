#include "runtime/rest/answers.hpp"

#include "messages/names.hpp"
#include "runtime/engine/gateway.hpp"
#include "runtime/rest/team_view.hpp"

namespace troupe {

HttpError unknown(const std::string& kind, const std::string& name) {
  return {HttpError::not_found, "there is no " + kind + " " + excerpt(name)};
}

PartitionView ask_partition(const RouteCall& call, Query query) {
  PartitionView view = ask_for_all_tenants(call, std::move(query));
  if (const TeamMemberPtr& member = call.request.member) {
    narrow_view(view, *member,
                [&] { return ask_for_all_tenants(call, {.application_summaries = true}).application_summaries; });
  }
  return view;
}

PartitionView ask_for_all_tenants(const RouteCall& call, Query query) {
  query.partition = call.path.at("partition");
  PartitionView view = call.gateway.core().query(std::move(query));
  if (!view.config) throw unknown("partition", call.path.at("partition"));
  return view;
}

std::string free_text_for(const TeamMemberPtr& member, const std::string& text) {
  return member && !text.empty() ? "only operators see the details" : text;
}

std::string named(const RouteCall& call, const std::string& kind) {
  const std::string& name = call.path.at(kind);
  return name == "-" && call.query.contains("id") ? call.text("id") : name;
}

std::string checked_queue_path(const std::string& path) {
  if (!is_queue_path(path))
    throw HttpError(HttpError::bad_request, "the queue path " + excerpt(path) + " is malformed");
  return lower_case(path);
}

std::string parent_of(const std::string& queue_path) {
  const std::size_t dot = queue_path.rfind('.');
  return dot == std::string::npos ? std::string() : queue_path.substr(0, dot);
}

}  // namespace troupe
