#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>

namespace troupe {

// A caller who may see only the work of some namespaces.
struct TeamMember {
  std::set<std::string, std::less<>> spaces;
  bool has_all_spaces = false;
  std::string identity;  // as AccessRequest takes it

  bool sees(std::string_view space) const { return has_all_spaces || spaces.contains(space); }
  bool sees_all_of(const TeamMember& other) const {
    return has_all_spaces || (!other.has_all_spaces && std::ranges::includes(spaces, other.spaces));
  }
};

// Null for an operator, who sees everything.
using TeamMemberPtr = std::shared_ptr<const TeamMember>;

}  // namespace troupe
