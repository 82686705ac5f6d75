#pragma once

#include <array>
#include <functional>
#include <memory>

#include "collectors/core/result.h"
#include "collectors/sources/netlink/request.h"
#include "collectors/sources/netlink/transport.h"

namespace collectors::netlink {

enum class DumpEnd {
  kComplete,
  kCut,  // at an entry too large for any message, where the kernel would send empty messages for ever
};

// Requests and replies on one socket, opened at first use. Keep it for one read only: an open socket stops
// ib_core from being unloaded, and keeps its network namespace alive.
class Session {
 public:
  explicit Session(std::shared_ptr<const Transport> transport) : transport_{std::move(transport)} {}

  // The reply, which lasts until the next request. The error's cause is the kernel's errno.
  [[nodiscard]] Result<Attributes> ask(Request request);
  // `on_message` returns how many entries it found in the message.
  [[nodiscard]] Result<DumpEnd> dump(Request request,
                                     const std::function<std::size_t(Attributes)>& on_message);

 private:
  // The kernel sizes a dump's messages by the reader's buffer, up to this. Its dumps cost less with fewer
  // messages.
  using Buffer = std::array<std::byte, 32768>;

  [[nodiscard]] Result<void> send(Request& request, std::uint16_t flags);
  // The next message that answers the last request; empty at the end of a dump.
  [[nodiscard]] Result<std::optional<Attributes>> next_reply();
  [[nodiscard]] Result<const nlmsghdr*> next_message();

  std::shared_ptr<const Transport> transport_;
  std::unique_ptr<Socket> socket_;
  std::unique_ptr<Buffer> buffer_;
  Bytes unread_;
  std::uint32_t sequence_ = 0;
};

}  // namespace collectors::netlink
