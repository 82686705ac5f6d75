#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/core/snapshot.h"
#include "collectors/sources/netlink/session.h"
#include "config/links.h"

namespace collectors::links {

// One thing that a rule asks of one port, for the length of a poll.
class Setting {
 public:
  virtual ~Setting() = default;
  [[nodiscard]] virtual std::string_view name() const = 0;  // its key in the file
  // Reads the kernel, and tells whether there is nothing to write.
  [[nodiscard]] virtual Result<bool> is_in_force() = 0;
  // After is_in_force() has said no.
  [[nodiscard]] virtual Result<void> write() = 0;
  // What the rule asks for and no write can give, as of the last reading.
  [[nodiscard]] virtual std::vector<Finding> mistakes(const std::string& /*link*/) const { return {}; }
};

// In the order to apply them.
[[nodiscard]] std::vector<std::unique_ptr<Setting>> settings_of(const config::LinkRule& rule,
                                                                netlink::Session& session,
                                                                netlink::PortAddress port);

}  // namespace collectors::links
