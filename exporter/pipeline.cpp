#include "exporter/pipeline.h"

#include <fmt/core.h>
#include <unistd.h>

#include "collectors/catalog.h"
#include "collectors/host/host.h"
#include "collectors/host/owners.h"
#include "exporter/text/escape.h"

namespace exporter {
namespace {

using namespace std::chrono_literals;

// Leaves the cursor at the line's start, so that whatever comes next replaces the text.
void show_on_terminal(std::string_view text) {
  if (::isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\x1b[K{}\r", printable(text));
}

Scheduler::Options scheduler_options(collectors::Purpose purpose) {
  Scheduler::Options options{
      .catalog = collectors::catalog(),
      .environment = {.host = std::make_shared<collectors::host::Host>(
                          collectors::netlink::kernel_transport(),
                          collectors::sysfs::DescriptorBudget::within_process_limit()),
                      .owners = std::make_shared<collectors::host::Owners>()},
      .purpose = purpose,
  };
  if (purpose == collectors::Purpose::kOnce) {
    options.slow_after = options.hung_after = 10s;  // a person is waiting
    options.progress = show_on_terminal;
  }
  return options;
}

}  // namespace

Pipeline::Pipeline(const Log& log, collectors::Purpose purpose)
    : registry{collectors::catalog(), log}, scheduler{scheduler_options(purpose), registry} {}

Report Pipeline::poll_once(config::Settings settings) {
  scheduler.configure(std::move(settings));
  scheduler.refresh({}, 24h);
  show_on_terminal("");
  return registry.report();
}

}  // namespace exporter
