#pragma once

#include <optional>

#include "runtime/client/acts/target.hpp"
#include "runtime/kubernetes/objects/field.hpp"

namespace troupe::client {

inline std::optional<ObjectRef> controller_in(const kube::Field& metadata) {
  for (const kube::Field& owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].flag())
      return ObjectRef{owner["apiVersion"].string(), owner["kind"].string(), owner["name"].string(),
                       owner["uid"].string()};
  }
  return std::nullopt;
}

}  // namespace troupe::client
