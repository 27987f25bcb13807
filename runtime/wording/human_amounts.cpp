#include "runtime/wording/human_amounts.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "messages/flavor.hpp"
#include "runtime/config/quantity.hpp"

namespace troupe {
namespace {

constexpr auto binary_units = std::to_array<std::string_view>({"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"});
constexpr std::size_t short_spelling = 5;  // such as 500M or 128Gi

struct Spelling {
  std::string text;
  Amount value = 0;  // what the text says, times the scale
};

bool counts_bytes(std::string_view type) {
  const std::string_view plain = plain_name(type);
  return plain.ends_with("memory") || plain.ends_with("storage") || plain.starts_with("hugepages-");
}

// `scaled / scale` without trailing zeros. The scale is a power of ten.
std::string decimal(Amount scaled, Amount scale) {
  if (scaled < 0) return "-" + decimal(-scaled, scale);
  std::string fraction = fmt::format("{}", scale + scaled % scale).substr(1);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return fmt::format("{}{}{}", scaled / scale, fraction.empty() ? "" : ".", fraction);
}

std::string exact_spelling(std::string_view type, const RoundedAmount& each) {
  if (counts_bytes(type)) return config::format_quantity(type, each.amount);
  if (plain_name(type) != "vcore") return fmt::format("{}", each.amount);
  const bool is_advice = each.rounding != Rounding::Nearest;
  return is_advice && each.amount % 1000 != 0 ? config::format_quantity(type, each.amount) : decimal(each.amount, 1000);
}

Spelling rounded_bytes(const RoundedAmount& each, Amount scale) {
  const Amount min_units = each.rounding == Rounding::Nearest ? 1 : scale * 10;
  std::size_t power = 0;
  Amount unit = 1;
  for (; power + 1 < binary_units.size() && each.amount / (unit * 1024) >= min_units; ++power) unit *= 1024;
  if (each.rounding == Rounding::Nearest) {
    const Amount scaled = (each.amount * scale + unit / 2) / unit;
    return {decimal(scaled, scale) + std::string(binary_units.at(power)), scaled * unit};
  }
  const Amount bytes = (each.amount + (each.rounding == Rounding::Up ? unit - 1 : 0)) / unit * unit;
  return {config::format_quantity("memory", bytes), bytes * scale};
}

// Empty if the rounding would hide that one amount is less than another.
std::vector<std::string> distinct_roundings(const std::vector<RoundedAmount>& amounts, Amount scale) {
  std::vector<std::string> texts;
  for (const RoundedAmount& each : amounts) {
    Spelling spelling = rounded_bytes(each, scale);
    for (const RoundedAmount& other : amounts) {
      if (each.amount < other.amount && spelling.value >= rounded_bytes(other, scale).value) return {};
    }
    texts.push_back(std::move(spelling.text));
  }
  return texts;
}

}  // namespace

std::vector<std::string> human_amounts(std::string_view type, const std::vector<RoundedAmount>& amounts) {
  std::vector<std::string> exact;
  exact.reserve(amounts.size());
  for (const RoundedAmount& each : amounts) exact.push_back(exact_spelling(type, each));
  const auto is_short = [](const std::string& text) { return text.size() <= short_spelling; };
  if (!counts_bytes(type) || std::all_of(exact.begin(), exact.end(), is_short)) return exact;
  for (const Amount scale : {10, 100, 1000, 10'000}) {
    if (auto texts = distinct_roundings(amounts, scale); !texts.empty()) return texts;
  }
  // Falls back to plain bytes, since 4Gi is hard to compare with 4294967297.
  for (std::size_t index = 0; index < amounts.size(); ++index) exact[index] = fmt::format("{}", amounts[index].amount);
  return exact;
}

std::string amounts_in_words(const Resources& resources) {
  std::string text;
  for (const auto& each : resources) {
    const std::string& type = name_of(each.type());
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", human_amount(type, each.amount()), type);
  }
  return text.empty() ? "none" : text;
}

std::string human_share(double share) {
  const double percent = share * 100;
  if (percent > 0 && percent < 0.001) return "<0.001%";
  return percent >= 10 ? fmt::format("{:.0f}%", percent) : fmt::format("{:.2g}%", percent);
}

}  // namespace troupe
