#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "collectors/sources/netlink/protocol.h"
#include "collectors/sources/netlink/transport.h"

namespace fakes {

// Netlink attributes, as bytes.
std::string attribute(std::uint16_t type, const std::string& payload);
std::string text(std::uint16_t type, const std::string& value);
template <class T>
std::string number(std::uint16_t type, T value) {
  return attribute(type, {reinterpret_cast<const char*>(&value), sizeof value});
}
inline constexpr auto u8 = number<std::uint8_t>;    // NOLINT(readability-identifier-naming)
inline constexpr auto u32 = number<std::uint32_t>;  // NOLINT(readability-identifier-naming)
inline constexpr auto u64 = number<std::uint64_t>;  // NOLINT(readability-identifier-naming)
std::string counter_list(const std::map<std::string, std::uint64_t>& counters);
std::string summary_entry(const std::string& kind, std::uint64_t count);  // of at most 262,144
std::string device_entry(std::uint32_t index, const std::string& name);

using Datagrams = std::vector<std::string>;

struct Asked {
  unsigned command;
  bool is_dump;
  std::uint32_t sequence;
  collectors::netlink::Attributes attributes;

  [[nodiscard]] std::string reply(const std::string& payload) const;
  [[nodiscard]] std::string error(int error_number) const;
  [[nodiscard]] std::string done(int error_number = 0) const;
};

// Stands in for kernels and faults that the lab cannot give. What `answer` does not send times out.
class FakeNetlink final : public collectors::netlink::Transport {
 public:
  explicit FakeNetlink(std::function<Datagrams(const Asked&)> answer_with) : answer{std::move(answer_with)} {}
  [[nodiscard]] collectors::Result<std::unique_ptr<collectors::netlink::Socket>> open() const override;

  std::function<Datagrams(const Asked&)> answer;
  mutable int sockets_opened = 0;
};

}  // namespace fakes
