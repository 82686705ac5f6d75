#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "collectors/core/result.h"
#include "collectors/core/time.h"
#include "collectors/sources/umad/local_port.h"
#include "collectors/sources/umad/mad.h"

namespace collectors::umad {

enum class Arrival {
  kNothing,
  kReply,
  kTruncated,
  kTimeout,  // the kernel gave up waiting, and returns the request's header
};

// Carries the MADs of one class through one port. For one thread at a time. After an error, open another.
class Transport {
 public:
  virtual ~Transport() = default;
  [[nodiscard]] virtual Result<void> send(const Address& to, const Mad& mad,
                                          std::chrono::milliseconds timeout) = 0;
  [[nodiscard]] virtual Result<Arrival> receive(Mad& mad, std::chrono::milliseconds wait) = 0;
  // The clock by which it waits.
  [[nodiscard]] virtual TimePoint now() const { return Clock::now(); }
};

using OpenTransport = std::function<Result<std::unique_ptr<Transport>>(const LocalPort&, MadClass)>;

// Opens the port's /dev/infiniband/umad device.
[[nodiscard]] Result<std::unique_ptr<Transport>> open_umad(const LocalPort& port, MadClass mad_class);

}  // namespace collectors::umad
