#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <si/v1/si.pb.h>

#include "messages/requests.hpp"
#include "runtime/core/user_resolver.hpp"

namespace troupe {

// Turns the wire's requests into the scheduler's: one for each partition that they name, additions before removals.
// It caches names and sizes, so each stream has its own.
class Decoder {
 public:
  std::vector<Request> decode(const si::v1::NodeRequest& request, UserResolver& users, Time now);
  std::vector<Request> decode(const si::v1::ApplicationRequest& request, UserResolver& users, Time now);
  std::vector<Request> decode(const si::v1::AllocationRequest& request, UserResolver& users, Time now);

 private:
  std::optional<Input> input_of(const si::v1::NodeInfo& node);
  Input input_of(const si::v1::AddApplicationRequest& application, UserResolver& users, Time now);
  Input input_of(const si::v1::Allocation& allocation);
  // Null if it names a type too many.
  Shape shape_of(const si::v1::Resource& resource);

  absl::flat_hash_map<std::string, ResourceType> types_;
  absl::flat_hash_map<Resources, Shape> shapes_;
};

}  // namespace troupe
