#include "collectors/ports/port_counters.h"

#include "collectors/ports/metrics.h"

namespace collectors::ports {
namespace {

constexpr std::uint64_t kBytesPerWord = 4;  // at any link width

struct Direction {
  const Metric* metric;
  std::string_view words;
  std::string_view legacy_words;
  std::string_view host::Driver::* driver_bytes;
};

constexpr std::array kDirections{
    Direction{&kReceivedBytes, "port_rcv_data", "port_rcv_data_64", &host::Driver::received_bytes},
    Direction{&kTransmittedBytes, "port_xmit_data", "port_xmit_data_64", &host::Driver::transmitted_bytes},
};

std::vector<std::size_t> positions(const host::DriverReading& reading, std::string_view list) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < reading.counters.size(); ++i) {
    if (host::is_listed(list, reading.counters[i].name)) found.push_back(i);
  }
  return found;
}

// A sum that lacks a part would be a false fall.
std::optional<std::uint64_t> whole_sum(const host::DriverReading& reading,
                                       const std::vector<std::size_t>& parts) {
  if (parts.empty()) return std::nullopt;
  std::uint64_t sum = 0;
  for (const std::size_t part : parts) {
    const auto& value = reading.counters[part].value;
    if (!value) return std::nullopt;
    sum += *value;
  }
  return sum;
}

}  // namespace

void PortCounters::read(const host::Device& device, host::Port& port, netlink::Session& session,
                        TimePoint now, Snapshot& out) {
  const LabelsId labels = device.labels(out, port);
  standard_.read(device, port, labels, now, out);
  legacy_.read(device, port, labels, now, out);

  bool counts_words = false;
  for (const Direction& direction : kDirections) {
    const bool is_legacy = legacy_.has(direction.legacy_words);
    counts_words = counts_words || is_legacy || standard_.has(direction.words);
    const auto words = is_legacy ? legacy_.value(direction.legacy_words) : standard_.value(direction.words);
    if (words) out.add(*direction.metric, labels, scaled(*words, kBytesPerWord));
  }
  if (!counts_words) add_driver_bytes(port, session, labels, now, out);
}

void PortCounters::retry_refused() {
  standard_.retry_refused();
  legacy_.retry_refused();
}

void PortCounters::add_driver_bytes(host::Port& port, netlink::Session& session, LabelsId labels,
                                    TimePoint now, Snapshot& out) {
  const bool known_to_have_none = driver_layout_ != 0 &&
                                  driver_layout_ == port.driver_counters.last().layout &&
                                  byte_counters_[0].empty() && byte_counters_[1].empty();
  if (known_to_have_none) return;

  const host::DriverReading& reading = port.driver_counters.read(session, now);
  const bool names_changed = std::exchange(driver_layout_, reading.layout) != reading.layout;
  for (std::size_t i = 0; i < kDirections.size(); ++i) {
    if (names_changed) byte_counters_[i] = positions(reading, reading.driver->*kDirections[i].driver_bytes);
    if (const auto bytes = whole_sum(reading, byte_counters_[i]))
      out.add(*kDirections[i].metric, labels, *bytes);
  }
}

}  // namespace collectors::ports
