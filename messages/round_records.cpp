#include "messages/round_records.hpp"

#include "messages/requests.hpp"

namespace troupe {

EventSubjectPtr subject_of(const ApplicationSpec& spec, std::string queue, std::string group) {
  const std::string* space = find_label(spec.tags, "namespace");
  return std::make_shared<const EventSubject>(
      EventSubject{spec.name, std::move(queue), spec.user.name, std::move(group), space == nullptr ? "" : *space,
                   !spec.gang.empty() || spec.gang_rules != nullptr, spec.max_runtime, spec.topology});
}

void EventBatch::add(const EventRecord& record, Shape resource) {
  records_.push_back({record.kind, record.waited.has_value(), record.placeholder, append(record.name, size_bits),
                      append(record.place, place_size_bits), append(record.note, size_bits),
                      append(record.pod, size_bits), record.waited.value_or(Duration()), std::move(resource)});
}

// Cuts off a text whose size does not fit in `bits`. No valid name is that long.
std::size_t EventBatch::append(std::string_view text, unsigned bits) {
  text = text.substr(0, (1U << bits) - 1);
  if (!text.empty()) texts_ += text;
  return text.size();
}

}  // namespace troupe
