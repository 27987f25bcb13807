#include "bench/report.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace troupe::bench {
namespace {

using Json = nlohmann::ordered_json;
using Line = std::array<std::string, 9>;

double rounded(double value, int decimals) {
  const double factor = std::pow(10.0, decimals);
  return std::round(value * factor) / factor;
}

std::int64_t per_second(const Measurement& measurement) {
  return std::llround(static_cast<double>(measurement.units) / measurement.elapsed.count());
}

double cpu_microseconds_each(const Measurement& measurement) {
  return rounded(measurement.server_cpu->count() * 1e6 / static_cast<double>(measurement.units), 1);
}

Json value_of(const Figure& figure) {
  if (const auto* fraction = std::get_if<double>(&figure.value)) return rounded(*fraction, 4);
  return std::visit([](const auto& value) { return Json(value); }, figure.value);
}

std::string milliseconds(const std::optional<Percentiles>& latency, std::chrono::microseconds Percentiles::* which) {
  return latency ? fmt::format("{:.3f}", std::chrono::duration<double, std::milli>((*latency).*which).count()) : "-";
}

Line table_line(const Result& result) {
  const std::string peak = result.peak_mib ? std::to_string(*result.peak_mib) : "-";
  if (!result.measurement) return {result.workload, "failed", "-", "-", "-", "-", "-", "-", peak};
  const Measurement& measurement = *result.measurement;
  return {result.workload,
          std::to_string(measurement.units),
          std::to_string(per_second(measurement)),
          milliseconds(measurement.latency, &Percentiles::p50),
          milliseconds(measurement.latency, &Percentiles::p90),
          milliseconds(measurement.latency, &Percentiles::p99),
          milliseconds(measurement.latency, &Percentiles::max),
          measurement.server_cpu ? fmt::format("{:.1f}", cpu_microseconds_each(measurement)) : "-",
          peak};
}

std::string align(const std::vector<Line>& lines) {
  std::array<std::size_t, std::tuple_size_v<Line>> widths{};
  for (const Line& line : lines)
    for (std::size_t column = 0; column < line.size(); ++column)
      widths[column] = std::max(widths[column], line[column].size());

  std::string text;
  for (const Line& line : lines) {
    text += fmt::format("{:<{}}", line[0], widths[0]);
    for (std::size_t column = 1; column < line.size(); ++column)
      text += fmt::format("  {:>{}}", line[column], widths[column]);
    text += '\n';
  }
  return text;
}

std::string notes_on(const Result& result) {
  if (!result.measurement) return fmt::format("{}: {}\n", result.workload, result.error);
  std::string notes;
  for (const Figure& figure : result.measurement->figures)
    notes += fmt::format("{}: {} = {}\n", result.workload, figure.name, value_of(figure).dump());
  return notes;
}

}  // namespace

std::string format_json(const Result& result) {
  Json object;
  object["workload"] = result.workload;
  if (const auto& measurement = result.measurement) {
    object["units"] = measurement->units;
    object["seconds"] = rounded(measurement->elapsed.count(), 4);
    object["per_s"] = per_second(*measurement);
    if (const auto& latency = measurement->latency) {
      object["p50_us"] = latency->p50.count();
      object["p90_us"] = latency->p90.count();
      object["p99_us"] = latency->p99.count();
      object["max_us"] = latency->max.count();
    }
    if (measurement->server_cpu) object["cpu_us"] = cpu_microseconds_each(*measurement);
    for (const Figure& figure : measurement->figures) object[figure.name] = value_of(figure);
  } else {
    object["error"] = result.error;
  }
  if (result.peak_mib) object["peak_mib"] = *result.peak_mib;
  // An error may quote the server, whose text need not be UTF-8.
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string format_table(const std::vector<Result>& results) {
  std::vector<Line> lines{
      {"workload", "units", "units/s", "p50 ms", "p90 ms", "p99 ms", "max ms", "CPU us/unit", "peak MiB"}};
  std::string notes;
  for (const Result& result : results) {
    lines.push_back(table_line(result));
    notes += notes_on(result);
  }
  return align(lines) + (notes.empty() ? "" : "\n") + notes;
}

}  // namespace troupe::bench
