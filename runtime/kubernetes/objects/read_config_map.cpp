#include <array>
#include <memory>

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <zlib.h>

#include "messages/names.hpp"
#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {
namespace {

// What it unpacks is taken from `room`, even if it then fails.
std::string gunzip(std::string packed, std::size_t& room) {
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()), .avail_in = static_cast<uInt>(packed.size())};
  if (inflateInit2(&stream, MAX_WBITS + 16) != Z_OK) throw Malformed("there is no memory to unpack it");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  std::string text;
  std::array<char, 16384> chunk{};
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) throw Malformed("it is not whole gzip data");
    const std::size_t size = chunk.size() - stream.avail_out;
    if (size > room) throw Malformed(fmt::format("the map unpacks to more than {} bytes", max_unpacked_bytes));
    room -= size;
    text.append(chunk.data(), size);
    if (status != Z_STREAM_END) continue;
    if (stream.avail_in == 0) return text;
    inflateReset(&stream);  // A gzip file may have several members.
  }
}

void read_binary_entry(const Field& entry, std::size_t& room, ConfigMap& map) {
  std::string bytes;
  if (!absl::Base64Unescape(entry.string(), &bytes)) throw Malformed("it is not base64");
  std::string_view key = entry.name();
  if (key.ends_with(".gz") && !bytes.empty()) {
    key.remove_suffix(3);
    bytes = gunzip(std::move(bytes), room);
  }
  map.data[std::string(key)] = std::move(bytes);
}

}  // namespace

ConfigMap read_config_map(const simdjson::dom::element& object) {
  const Field root("ConfigMap", object);
  ConfigMap map;
  read_or_warn("the ConfigMap", map.errors, [&] {
    map.name = root["metadata"]["name"].string();
    for (const Field& entry : root["data"].members()) map.data.emplace(entry.name(), entry.text());
    std::size_t room = max_unpacked_bytes;
    for (const Field& entry : root["binaryData"].members()) {
      read_or_warn(fmt::format("{} in {}", excerpt(entry.name()), map.name), map.errors,
                   [&] { read_binary_entry(entry, room, map); });
    }
  });
  return map;
}

}  // namespace troupe::kube
