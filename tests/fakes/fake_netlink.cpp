#include "tests/fakes/fake_netlink.h"

#include <cerrno>
#include <cstring>
#include <deque>

namespace fakes {
namespace {

using collectors::Result;
using collectors::netlink::Bytes;

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string message(std::uint16_t type, std::uint32_t sequence, const std::string& payload) {
  return bytes_of(
             nlmsghdr{static_cast<std::uint32_t>(sizeof(nlmsghdr) + payload.size()), type, 0, sequence, 0}) +
         payload;
}

class FakeSocket final : public collectors::netlink::Socket {
 public:
  explicit FakeSocket(const FakeNetlink& kernel) : kernel_{kernel} {}

  Result<void> send(Bytes request) override {
    nlmsghdr header{};
    std::memcpy(&header, request.data(), sizeof header);
    const Asked asked{static_cast<unsigned>(RDMA_NL_GET_OP(header.nlmsg_type)),
                      (header.nlmsg_flags & NLM_F_DUMP) != 0, header.nlmsg_seq,
                      collectors::netlink::Attributes{request.subspan(sizeof header)}};
    for (std::string& datagram : kernel_.answer(asked)) queue_.push_back(std::move(datagram));
    return {};
  }

  Result<std::size_t> receive(std::span<std::byte> buffer) override {
    if (queue_.empty()) return collectors::failed("receive", EAGAIN);
    const std::size_t size = queue_.front().copy(reinterpret_cast<char*>(buffer.data()), buffer.size());
    queue_.pop_front();
    return size;
  }

 private:
  const FakeNetlink& kernel_;
  std::deque<std::string> queue_;
};

}  // namespace

std::string attribute(std::uint16_t type, const std::string& payload) {
  std::string bytes =
      bytes_of(nlattr{static_cast<std::uint16_t>(sizeof(nlattr) + payload.size()), type}) + payload;
  bytes.resize(NLA_ALIGN(bytes.size()));
  return bytes;
}

std::string text(std::uint16_t type, const std::string& value) { return attribute(type, value + '\0'); }

std::string counter_list(const std::map<std::string, std::uint64_t>& counters) {
  std::string entries;
  for (const auto& [name, value] : counters) {
    entries +=
        attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY | NLA_F_NESTED,
                  text(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, name) + attribute(RDMA_NLDEV_ATTR_PAD, "") +
                      u64(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, value));
  }
  return attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, entries);
}

std::string summary_entry(const std::string& kind, std::uint64_t count) {
  return attribute(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY,
                   text(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME, kind) +
                       u64(RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR, count) +
                       u64(collectors::netlink::kAttrResSummaryEntryMax, 262144));
}

std::string device_entry(std::uint32_t index, const std::string& name) {
  return u32(RDMA_NLDEV_ATTR_DEV_INDEX, index) + text(RDMA_NLDEV_ATTR_DEV_NAME, name) +
         u32(RDMA_NLDEV_ATTR_PORT_INDEX, 1);
}

std::string Asked::reply(const std::string& payload) const {
  return message(static_cast<std::uint16_t>(RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, command)), sequence, payload);
}

std::string Asked::error(int error_number) const {
  return message(NLMSG_ERROR, sequence, bytes_of(nlmsgerr{-error_number, {}}));
}

std::string Asked::done(int error_number) const {
  return message(NLMSG_DONE, sequence, bytes_of(-error_number));
}

Result<std::unique_ptr<collectors::netlink::Socket>> FakeNetlink::open() const {
  ++sockets_opened;
  return std::make_unique<FakeSocket>(*this);
}

}  // namespace fakes
