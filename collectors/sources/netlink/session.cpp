#include "collectors/sources/netlink/session.h"

#include <libmnl/libmnl.h>

#include <algorithm>
#include <cerrno>

namespace collectors::netlink {
namespace {

constexpr int kEmptyMessagesOfAnEndlessDump = 4;  // one or two are normal
constexpr int kMaxDumpMessages = 100'000;
constexpr int kMaxStrayMessages = 1000;

}  // namespace

Result<Attributes> Session::ask(Request request) {
  const auto reply = send(request, NLM_F_REQUEST).and_then([this] { return next_reply(); });
  if (!reply) return tl::unexpected{reply.error()};
  if (!*reply) return failed("RDMA netlink", ENODATA);
  return **reply;
}

Result<DumpEnd> Session::dump(Request request, const std::function<std::size_t(Attributes)>& on_message) {
  if (auto sent = send(request, NLM_F_REQUEST | NLM_F_DUMP); !sent) return tl::unexpected{sent.error()};
  int empty_in_a_row = 0;
  for (int i = 0; i < kMaxDumpMessages && empty_in_a_row < kEmptyMessagesOfAnEndlessDump; ++i) {
    const auto reply = next_reply();
    if (!reply) {
      socket_.reset();
      return tl::unexpected{reply.error()};
    }
    if (!*reply) return DumpEnd::kComplete;
    empty_in_a_row = on_message(**reply) == 0 ? empty_in_a_row + 1 : 0;
  }
  socket_.reset();  // the only way to cancel a dump
  return DumpEnd::kCut;
}

Result<void> Session::send(Request& request, std::uint16_t flags) {
  if (!socket_) {
    auto opened = transport_->open();
    if (!opened) return tl::unexpected{opened.error()};
    socket_ = std::move(*opened);
    buffer_ = std::make_unique_for_overwrite<Buffer>();
  }
  unread_ = {};
  return socket_->send(request.finish(flags, ++sequence_));
}

Result<std::optional<Attributes>> Session::next_reply() {
  for (int stray = 0; stray < kMaxStrayMessages; ++stray) {
    const auto message = next_message();
    if (!message) return tl::unexpected{message.error()};
    const nlmsghdr* header = *message;
    if (header->nlmsg_seq != sequence_) continue;  // not by type: some commands answer as others

    const Bytes payload{static_cast<const std::byte*>(mnl_nlmsg_get_payload(header)),
                        mnl_nlmsg_get_payload_len(header)};
    if (header->nlmsg_type != NLMSG_ERROR && header->nlmsg_type != NLMSG_DONE) return Attributes{payload};
    // A dump that fails has its error inside NLMSG_DONE.
    std::uint32_t negated_error = 0;
    if (payload.size() < sizeof negated_error) break;
    std::memcpy(&negated_error, payload.data(), sizeof negated_error);
    if (negated_error != 0) return failed("RDMA netlink", static_cast<int>(0 - negated_error));
    return std::nullopt;
  }
  return failed("RDMA netlink", EBADMSG);
}

Result<const nlmsghdr*> Session::next_message() {
  if (unread_.empty()) {
    const auto size = socket_->receive(*buffer_);
    if (!size) return tl::unexpected{size.error()};
    unread_ = Bytes{*buffer_}.first(*size);
  }
  const auto* header = reinterpret_cast<const nlmsghdr*>(unread_.data());
  // libmnl compares the length as a signed number.
  if (!mnl_nlmsg_ok(header, static_cast<int>(unread_.size())) || header->nlmsg_len > unread_.size()) {
    return failed("RDMA netlink", EBADMSG);
  }
  unread_ = unread_.subspan(std::min<std::size_t>(MNL_ALIGN(header->nlmsg_len), unread_.size()));
  return header;
}

}  // namespace collectors::netlink
