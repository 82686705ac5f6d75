#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace exporter::http {

// CivetWeb gives each connection a thread, so idle clients and stalled readers could keep Prometheus out.
// When the last thread is taken, the doorman closes the connections that keep us waiting. Each call is about
// the calling thread's connection.
class Doorman {
 public:
  explicit Doorman(std::size_t threads) : threads_{threads} {}

  void arrive();
  void leave();
  // Between these two the client waits for us, and is spared.
  void begin_work(int client_port);
  void end_work() { begin_work(0); }
  // Connections should then end with their response.
  [[nodiscard]] bool is_crowded() const;

 private:
  bool close_idle_connections() const;

  std::size_t threads_;
  mutable std::mutex mutex_;
  std::condition_variable left_;
  std::map<std::thread::id, int> spared_port_;  // has every thread that holds a connection
};

}  // namespace exporter::http
