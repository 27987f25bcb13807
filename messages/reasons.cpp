#include "messages/reasons.hpp"

namespace troupe {

bool have_one_cause(const Reason& left, const Reason& right) {
  return left.code == right.code && left.queue == right.queue && left.user == right.user && left.group == right.group &&
         (!left.gap || !right.gap || left.gap->resource == right.gap->resource);
}

}  // namespace troupe
