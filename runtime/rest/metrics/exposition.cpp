#include "runtime/rest/metrics/exposition.hpp"

#include <algorithm>
#include <cstring>

#include <absl/strings/ascii.h>
#include <prometheus/text_serializer.h>

namespace troupe {

void Exposition::Family::add(Labels labels, const prometheus::Histogram& histogram) {
  histograms_.emplace_back(histogram.Collect()).label = exposition_->labels_of(exposition_->ids_of(labels));
}

Exposition::Family& Exposition::counter(std::string name, const char* help) {
  return family(std::move(name), help, prometheus::MetricType::Counter);
}

Exposition::Family& Exposition::gauge(std::string name, const char* help) {
  return family(std::move(name), help, prometheus::MetricType::Gauge);
}

Exposition::Family& Exposition::histogram(std::string name, const char* help) {
  return family(std::move(name), help, prometheus::MetricType::Histogram);
}

Exposition::Family& Exposition::family(std::string name, const char* help, prometheus::MetricType type) {
  const auto is_invalid = [](unsigned char letter) { return !absl::ascii_isalnum(letter) && letter != ':'; };
  std::replace_if(name.begin(), name.end(), is_invalid, '_');
  return families_.try_emplace(std::move(name), *this, help, type).first->second;
}

Exposition::Family::LabelIds Exposition::ids_of(Labels labels) {
  Family::LabelIds ids{};
  std::size_t count = 0;
  for (const Label& label : labels) {
    auto known = ids_.find(label);
    if (known == ids_.end()) {
      labels_.push_back({std::string(label.first), std::string(label.second)});
      known = ids_.emplace(Label(labels_.back().name, labels_.back().value), labels_.size() - 1).first;
    }
    ids.at(count++) = known->second;
  }
  return ids;
}

std::vector<prometheus::ClientMetric::Label> Exposition::labels_of(const Family::LabelIds& ids) const {
  std::vector<prometheus::ClientMetric::Label> labels;
  labels.reserve(ids.size());
  for (const std::uint32_t id : ids) {
    if (id != 0) labels.push_back(labels_[id]);
  }
  return labels;
}

void Exposition::merge(std::vector<Family::Sample>& samples) const {
  std::ranges::stable_sort(samples, [this](const Family::Sample& left, const Family::Sample& right) {
    const auto [one, other] = std::ranges::mismatch(left.labels, right.labels);
    return one != left.labels.end() && labels_[*one] < labels_[*other];
  });
  std::size_t kept = 0;
  for (const Family::Sample& sample : samples) {
    if (kept > 0 && samples[kept - 1].labels == sample.labels) {
      samples[kept - 1].value += sample.value;
    } else {
      samples[kept++] = sample;
    }
  }
  samples.resize(kept);
}

// It errs on the high side: room that is never written takes no memory, but a text that grows is copied.
std::size_t Exposition::likely_text_size() const {
  constexpr std::size_t line = 32;  // a value and its punctuation
  constexpr std::size_t histogram = 4096;
  std::size_t size = 0;
  for (const auto& [name, each] : families_) {
    size += 2 * (name.size() + line) + std::strlen(each.help_) + each.histograms_.size() * histogram;
    for (const Family::Sample& sample : each.samples_) {
      size += name.size() + line;
      for (const std::uint32_t id : sample.labels) size += labels_[id].name.size() + labels_[id].value.size();
    }
  }
  return size;
}

// The library's form of a series is large, so it gets only a few at a time.
void Exposition::write(const std::string& name, Family& family, std::string& text) const {
  constexpr std::size_t series_at_once = 256;
  merge(family.samples_);
  std::vector<prometheus::MetricFamily> pieces(1, {name, family.help_, family.type_, std::move(family.histograms_)});
  prometheus::MetricFamily& piece = pieces.front();
  bool is_first = true;
  const auto flush = [&] {
    const std::string lines = prometheus::TextSerializer().Serialize(pieces);
    // Without its help, a later piece repeats only the line with the type.
    text.append(lines, std::exchange(is_first, false) ? 0 : lines.find('\n') + 1);
    piece.help.clear();
    piece.metric.clear();
  };
  for (const auto& [labels, value] : family.samples_) {
    piece.metric.push_back({.label = labels_of(labels), .counter = {value}, .gauge = {value}});
    if (piece.metric.size() == series_at_once) flush();
  }
  if (!piece.metric.empty()) flush();
}

std::string Exposition::text() && {
  std::string text;
  text.reserve(likely_text_size());
  while (!families_.empty()) {
    const auto next = families_.extract(families_.begin());
    write(next.key(), next.mapped(), text);
  }
  return text;
}

}  // namespace troupe
