#pragma once

#include <absl/hash/hash.h>

#include "messages/ask.hpp"

namespace troupe {

// An ask that is evicted before its bind comes back under a new ID, but with the same lasting ID. A gang as one ask has
// no key, and goes by the ID of its first member.
inline AskId lasting_id_of(const Ask& ask) {
  return ask.key.empty() ? ask.id : AskId{absl::HashOf(ask.application, ask.key, unix_nanos(ask.created))};
}

}  // namespace troupe
