#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "exporter/daemon.h"
#include "exporter/flags.h"
#include "exporter/pipeline.h"
#include "exporter/status/doctor.h"
#include "exporter/text/escape.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

namespace exporter {
namespace {

// Skips the destructors, which would wait for a hung read and for CivetWeb's threads to wake.
[[noreturn]] void end_process(Pipeline& pipeline, int status) {
  pipeline.scheduler.stop(std::chrono::seconds{1});
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) status = kExitFailure;
#ifdef __SANITIZE_ADDRESS__
  __lsan_do_leak_check();
#endif
  std::_Exit(status);
}

int print_metrics(Pipeline& pipeline, const Report& report) {
  for (const auto& piece :
       pipeline.exposition.render(report, pipeline.own_metrics.health(report), Encoding::kPlain)) {
    if (std::fwrite(piece->data(), 1, piece->size(), stdout) != piece->size()) return kExitFailure;
  }
  return std::ranges::all_of(report.collectors, &CollectorReport::success) ? 0 : kExitFailure;
}

[[noreturn]] void run_doctor(const config::Settings& settings, Log::Format format) {
  const Log silent{Log::Level::kOff, format};  // the findings are its output
  Pipeline pipeline{silent, collectors::Purpose::kOnce};
  const Report report = pipeline.poll_once(settings);
  fmt::print("{}", status::diagnose(report, settings));
  end_process(pipeline, status::all_can_work(report) ? 0 : kExitFailure);
}

int run(const Flags& flags) {
  if (flags.command == Command::kServe) Daemon::hold_signals();
  auto settings = flags.load_settings();
  // The other commands serve nothing, and their user may be unable to read the key.
  const bool needs_web_config = flags.command == Command::kServe || flags.command == Command::kCheckConfig;
  http::WebConfigReading web_config{needs_web_config ? flags.web_config_file : ""};
  if (!settings || !web_config.result) {
    fmt::print(stderr, "{}\n", printable(settings ? web_config.result.error() : settings.error()));
    return kExitBadInput;
  }
  if (flags.command == Command::kCheckConfig) {
    fmt::print("{}: ok\n",
               flags.config_file.empty() ? "no --config.file; the defaults" : printable(flags.config_file));
    if (!flags.web_config_file.empty()) fmt::print("{}: ok\n", printable(flags.web_config_file));
    return 0;
  }
  if (flags.command == Command::kDoctor) run_doctor(*settings, flags.log_format);

  const Log log{flags.log_level, flags.log_format};
  if (flags.command == Command::kOnce) {
    Pipeline pipeline{log, collectors::Purpose::kOnce};
    end_process(pipeline, print_metrics(pipeline, pipeline.poll_once(std::move(*settings))));
  }
  Pipeline pipeline{log, collectors::Purpose::kServe};
  Daemon daemon{flags, log, pipeline, std::move(web_config)};
  end_process(pipeline, daemon.run(std::move(*settings)));
}

}  // namespace
}  // namespace exporter

int main(int argc, char** argv) {
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread runs yet
  ::mallopt(M_ARENA_MAX, 1);  // the threads take turns, and an arena each would keep its own free memory
  ::mallopt(M_MMAP_THRESHOLD, 1 << 20);  // a fabric's snapshots go back to the system, and leave no holes
  ::mallopt(M_TRIM_THRESHOLD, 1 << 20);  // but not a scrape's buffers, which the next one needs again
                                         // NOLINTEND(concurrency-mt-unsafe)
  const auto flags = exporter::parse_flags(argc, argv);
  return flags ? exporter::run(*flags) : flags.error();
}
