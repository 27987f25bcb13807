#include "runtime/grpc/act_call.hpp"

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/base/limits.hpp"

namespace troupe {
namespace {

std::string caller_of(const v1::ActRequest& request, const grpc::ServerContext& context) {
  const std::shared_ptr<const grpc::AuthContext> auth = context.auth_context();
  if (auth && auth->IsPeerAuthenticated()) {
    for (const auto& names : {auth->FindPropertyValues(GRPC_X509_CN_PROPERTY_NAME), auth->GetPeerIdentity()}) {
      if (!names.empty()) return {names.front().data(), names.front().size()};
    }
  }
  return request.by().empty() ? "an unnamed caller" : request.by();
}

}  // namespace

grpc::Status answer_act(Core& core, Act::Kind kind, const v1::ActRequest& request, const grpc::ServerContext& context,
                        v1::ActResponse& response) {
  for (const std::string* text : {&request.application(), &request.partition(), &request.by()}) {
    if (text->size() > limits::identifier_bytes)
      return {grpc::StatusCode::INVALID_ARGUMENT, fmt::format("a name is over {} bytes", limits::identifier_bytes)};
  }
  const std::string partition = request.partition().empty() ? std::string(default_partition) : request.partition();
  const Query query{.partition = partition,
                    .applications = {.names = std::vector{request.application()}},
                    .application_summaries = true};
  const PartitionView view = core.query(query);
  if (!view.config) return {grpc::StatusCode::NOT_FOUND, "there is no partition " + excerpt(partition)};
  if (view.application_summaries.empty())
    return {grpc::StatusCode::NOT_FOUND, "there is no live application " + excerpt(request.application())};
  if (view.application_summaries.front().offer->state == ApplicationState::Failing)
    return {grpc::StatusCode::FAILED_PRECONDITION, excerpt(request.application()) + " is ending already"};

  Request act{.partition = partition, .is_of_shim = false};
  act.inputs.emplace_back(
      ActOn{request.application(), {kind, caller_of(request, context), core.now()}, kind == Act::Kind::Cancel});
  core.submit(std::move(act));
  const PartitionView after = core.query(query);  // queries and rounds take turns, so this one sees the act
  if (kind == Act::Kind::Release && !after.application_summaries.empty()) {
    if (const ReasonPtr& hold = after.application_summaries.front().offer->hold) response.set_held_queue(hold->queue);
  }
  return grpc::Status::OK;
}

}  // namespace troupe
