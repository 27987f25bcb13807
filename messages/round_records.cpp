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
  const bool is_repeat = repeats(record);
  if (!is_repeat) last_name_at_ = texts_.size();
  const std::size_t name = is_repeat ? record.name.size() : append(record.name, size_bits);
  const std::size_t pod = is_repeat ? record.pod.size() : append(record.pod, size_bits);
  records_.push_back(Record{record.kind, is_repeat, record.waited.has_value(), record.placeholder, name,
                            append(record.place, place_size_bits), append(record.note, size_bits), pod,
                            record.waited.value_or(Duration()), std::move(resource)});
}

bool EventBatch::repeats(const EventRecord& record) const {
  if (records_.empty()) return false;
  const Record& last = records_.back();
  const std::string_view texts = std::string_view(texts_).substr(last_name_at_);
  return record.name == texts.substr(0, last.name) && record.pod == texts.substr(last.name, last.pod);
}

// The spare room of a large batch is never touched, so it takes no memory.
void EventBatch::compact() {
  const auto trim = [](auto& list) {
    constexpr std::size_t least_bytes = 256;
    constexpr std::size_t most_bytes = std::size_t{64} << 10;
    const std::size_t spare = (list.capacity() - list.size()) * sizeof(list.front());
    if (spare >= least_bytes && spare <= most_bytes && 4 * list.size() < 3 * list.capacity()) list.shrink_to_fit();
  };
  trim(records_);
  trim(texts_);
}

// Cuts off a text whose size does not fit in `bits`. No valid name is that long.
std::size_t EventBatch::append(std::string_view text, unsigned bits) {
  text = text.substr(0, (1U << bits) - 1);
  if (!text.empty()) texts_ += text;
  return text.size();
}

}  // namespace troupe
