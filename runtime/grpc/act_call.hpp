#pragma once

#include <grpcpp/grpcpp.h>
#include <troupe/v1/control.pb.h>

#include "runtime/engine/core.hpp"

namespace troupe {

// Answers one of the Control service's acts.
grpc::Status answer_act(Core& core, Act::Kind kind, const v1::ActRequest& request, const grpc::ServerContext& context,
                        v1::ActResponse& response);

}  // namespace troupe
