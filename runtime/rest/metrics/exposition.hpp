#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <prometheus/histogram.h>
#include <prometheus/metric_family.h>

namespace troupe {

// One scrape's series. Names are made valid, and values that then have one name and the same labels are added up. Each
// queue has dozens of series, so a series only refers to its labels until it is written.
class Exposition {
 public:
  using Label = std::pair<std::string_view, std::string_view>;
  using Labels = std::initializer_list<Label>;  // at most three, in alphabetical order

  class Family {
   public:
    Family(Exposition& exposition, const char* help, prometheus::MetricType type)
        : exposition_(&exposition), help_(help), type_(type) {}

    void add(Labels labels, auto value) {
      samples_.push_back({exposition_->ids_of(labels), static_cast<double>(value)});
    }
    void add(Labels labels, const prometheus::Histogram& histogram);

   private:
    friend class Exposition;

    using LabelIds = std::array<std::uint32_t, 3>;  // zero where there is none
    struct Sample {
      LabelIds labels;
      double value = 0;
    };

    Exposition* exposition_;
    const char* help_;
    prometheus::MetricType type_;
    std::vector<Sample> samples_;
    std::vector<prometheus::ClientMetric> histograms_;
  };

  Exposition() = default;
  Exposition(const Exposition&) = delete;
  Exposition& operator=(const Exposition&) = delete;

  // `help` must outlive the exposition.
  Family& counter(std::string name, const char* help);
  Family& gauge(std::string name, const char* help);
  Family& histogram(std::string name, const char* help);

  std::string text() &&;

 private:
  Family& family(std::string name, const char* help, prometheus::MetricType type);
  Family::LabelIds ids_of(Labels labels);
  std::vector<prometheus::ClientMetric::Label> labels_of(const Family::LabelIds& ids) const;
  // Orders the samples by their labels, and adds up those that have the same.
  void merge(std::vector<Family::Sample>& samples) const;
  std::size_t likely_text_size() const;
  void write(const std::string& name, Family& family, std::string& text) const;

  std::map<std::string, Family> families_;
  std::deque<prometheus::ClientMetric::Label> labels_{1};  // by ID; the first is empty, so that it sorts first
  absl::flat_hash_map<Label, std::uint32_t> ids_;          // its keys point into `labels_`
};

// The usual `process_*` series.
void add_process_metrics(Exposition& exposition, double start_seconds);

}  // namespace troupe
