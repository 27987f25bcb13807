#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include "messages/cel/library/parts.hpp"

// `format.dns1123Label().validate(text)` and the like.
namespace troupe::cel {
namespace {

bool has_form(Text text, const RE2& form, std::size_t longest = Text::npos) {
  return text.size() <= longest && RE2::FullMatch({text.data(), text.size()}, form);
}

bool is_subdomain(Text text, Context&) {
  static const RE2 form(R"([a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*)");
  return has_form(text, form, 253);
}

bool is_dns_label(Text text, Context& context) {
  return text.size() <= 63 && text.find('.') == Text::npos && is_subdomain(text, context);
}

bool is_lettered_label(Text text, Context& context) {
  return is_dns_label(text, context) && absl::ascii_isalpha(text.front());
}

// Of a generated name. As in Kubernetes, a last dash and the byte before it count as one letter.
template <bool (*is_name)(Text, Context&)>
bool is_prefix(Text text, Context& context) {
  if (text.size() < 2 || !text.ends_with('-')) return is_name(text, context);
  return is_name(std::string(text.substr(0, text.size() - 2)) + 'a', context);
}

bool is_label_value(Text text, Context&) {
  static const RE2 form(R"(([A-Za-z\d]([\w.-]*[A-Za-z\d])?)?)");
  return has_form(text, form, 63);
}

bool is_qualified_name(Text text, Context& context) {
  const std::size_t slash = text.find('/');
  const Text name = slash == Text::npos ? text : text.substr(slash + 1);
  return !name.empty() && is_label_value(name, context) &&
         (slash == Text::npos || is_subdomain(text.substr(0, slash), context));
}

bool is_uuid(Text text, Context&) {
  static const RE2 form(R"([[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12})");
  return has_form(text, form);
}

bool is_base64(Text text, Context&) {
  static const RE2 form(R"([A-Za-z\d+/]+={0,2})");
  return text.size() % 4 == 0 && has_form(text, form);
}

bool is_date_time(Text text, Context& context) {
  return make_timestamp(absl::AsciiStrToUpper({text.data(), text.size()}), context).is<Timestamp>();
}

bool is_date(Text text, Context& context) { return is_date_time(std::string(text) + "T00:00:00Z", context); }

struct NamedFormat {
  Text function;
  bool (*holds)(Text, Context&);

  constexpr Text name() const { return function.substr(function.find('.') + 1); }
};

constexpr auto named_formats =
    std::to_array<NamedFormat>({{"format.dns1123Label", is_dns_label},
                                {"format.dns1123Subdomain", is_subdomain},
                                {"format.dns1035Label", is_lettered_label},
                                {"format.dns1123LabelPrefix", is_prefix<is_dns_label>},
                                {"format.dns1123SubdomainPrefix", is_prefix<is_subdomain>},
                                {"format.dns1035LabelPrefix", is_prefix<is_lettered_label>},
                                {"format.qualifiedName", is_qualified_name},
                                {"format.labelValue", is_label_value},
                                {"format.uri", [](Text text, Context&) { return is_url(text); }},
                                {"format.uuid", is_uuid},
                                {"format.byte", is_base64},
                                {"format.date", is_date},
                                {"format.datetime", is_date_time}});

const NamedFormat* format_named(Text name) { return std::ranges::find(named_formats, name, &NamedFormat::name); }

template <std::size_t index>
Format format_at() {
  return {named_formats[index].name()};
}

template <std::size_t... index>
void add_format_functions(Library& library, std::index_sequence<index...>) {
  (library.function(named_formats[index].function, format_at<index>), ...);
}

}  // namespace

void add_named_formats(Library& library) {
  add_format_functions(library, std::make_index_sequence<named_formats.size()>());
  library.function("format.named", [](Text name, Context& context) {
    return format_named(name) == named_formats.end() ? Optional() : context.some(Format{name});
  });
  // The optional would hold Kubernetes' own sentences, so only its presence is known.
  library.method("validate", [](Format format, Text text, Context& context) {
    context.charge(step_cost * text.size());
    return format_named(format.text)->holds(text, context)
               ? Optional()
               : context.some(Error{"the messages of \"validate\" cannot be read; use hasValue()"});
  });
}

}  // namespace troupe::cel
