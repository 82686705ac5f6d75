#include "exporter/routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/core/text.h"
#include "exporter/text/escape.h"

namespace exporter {
namespace {

using http::Request;
using http::Response;
using std::chrono::milliseconds;
using namespace std::chrono_literals;

constexpr const char* kTimeoutHeader = "X-Prometheus-Scrape-Timeout-Seconds";

milliseconds scrape_timeout(const Request& request) {
  constexpr double kWithoutHeader = 2;
  constexpr double kLongest = 120;
  const auto seconds = collectors::parse_number<double>(request.header(kTimeoutHeader));
  return milliseconds{
      static_cast<int>(1000 * (seconds && *seconds > 0 ? std::min(*seconds, kLongest) : kWithoutHeader))};
}

bool accepts_gzip(const Request& request) {
  return std::ranges::any_of(
      collectors::split(request.header("Accept-Encoding"), ","), [](std::string_view offer) {
        const auto words = collectors::split(offer, " ;=");  // gzip;q=0.5
        return !words.empty() && words[0] == "gzip" && collectors::parse_number<double>(words.back()) != 0;
      });
}

Response metrics(const Request& request, Pipeline& pipeline) {
  const Selection selection = request.values("collect[]");
  for (const std::string& name : selection) {
    if (pipeline.registry.report({name}).collectors.empty()) {
      return Response::text(
          400, fmt::format("collect[]: no enabled collector is named \"{}\".\n", printable(name)));
    }
  }
  const milliseconds timeout = scrape_timeout(request);
  pipeline.scheduler.refresh(selection, timeout / 2);
  Report report = pipeline.registry.report(selection);

  const Encoding encoding = accepts_gzip(request) ? Encoding::kGzip : Encoding::kPlain;
  Response response{
      .headers = {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}, {"Vary", "Accept-Encoding"}},
      .body = pipeline.exposition.render(report, pipeline.own_metrics.all(report), encoding),
  };
  if (encoding == Encoding::kGzip) response.headers.emplace_back("Content-Encoding", "gzip");
  response.time_to_send = std::max(response.time_to_send, timeout);
  for (CollectorReport& collector : report.collectors)
    collector.snapshots.clear();  // a slow reader need not keep them
  response.on_delivered = [&pipeline, report = std::move(report),
                           scraper = Scraper{fmt::format("{} {}", request.peer, request.header("User-Agent")),
                                             !request.header(kTimeoutHeader).empty(), request.connection}] {
    pipeline.registry.record_delivery(report, scraper);
  };
  return response;
}

Response status_page(Pipeline& pipeline) {
  return {.headers = {{"Content-Type", "text/html; charset=utf-8"},
                      {"Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"},
                      {"Cache-Control", "no-store"}},
          .body = {std::make_shared<std::string>(pipeline.status_page.render())}};
}

Response readiness(const Pipeline& pipeline) {
  const bool ready = std::ranges::all_of(pipeline.registry.report().collectors, &CollectorReport::has_polled);
  return ready ? Response::text(200, "ready\n") : Response::text(503, "the first polls are running\n");
}

}  // namespace

Response route(const Request& request, Pipeline& pipeline) {
  if (request.path == "/metrics") return metrics(request, pipeline);
  if (request.path == "/healthz") return Response::text(200, "ok\n");
  if (request.path == "/readyz") return readiness(pipeline);
  if (request.path == "/") return status_page(pipeline);
  return Response::text(404, "Not found. The paths are /, /metrics, /healthz and /readyz.\n");
}

}  // namespace exporter
