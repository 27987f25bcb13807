#pragma once

#include <optional>
#include <string_view>

#include "runtime/kubernetes/api/call.hpp"

// The API server keeps a claim's opaque parameters as the bytes that their author sent, and lets nobody change them.
// But it drops their white space whenever it writes the claim as JSON, as it does to apply a patch, and then refuses
// the result. Such a claim can only be changed by reading it and writing it back in Protobuf.
namespace troupe::kube {

// The call that reads the claim. None unless the patch is of its finalizers or of its `reservedFor` alone.
std::optional<Call> verbatim_read(const Call& patch);

// The call that does what the patch would, given the answer to that read. None if the answer is no Protobuf object.
std::optional<Call> verbatim_update(const Call& patch, std::string_view claim);

}  // namespace troupe::kube
