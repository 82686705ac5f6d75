#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace exporter::http {

// CivetWeb gives each connection a thread, so idle clients and slow readers could keep Prometheus out. While
// every thread is taken, the doorman closes the connections that keep theirs waiting. Each call is about the
// calling thread's connection.
class Doorman {
 public:
  enum class Activity { kWorking, kReceiving, kSending };

  explicit Doorman(std::size_t threads);
  ~Doorman();

  // False if it has arrived before. It starts as kWorking, which is never closed.
  bool arrive(int socket);
  void leave();
  // The client's time runs from the last change.
  void set(Activity activity);
  // Connections should then end with their response.
  [[nodiscard]] bool is_crowded() const;

 private:
  struct Guest {
    int socket;
    Activity activity = Activity::kWorking;
    std::chrono::steady_clock::time_point since{};

    [[nodiscard]] bool keeps_us_waiting() const;
  };

  void watch();

  std::size_t threads_;
  mutable std::mutex mutex_;
  std::condition_variable called_;
  std::map<std::thread::id, Guest> guests_;
  bool stopping_ = false;
  std::jthread watcher_;
};

// Whether the client has closed its end.
[[nodiscard]] bool has_hung_up(int socket);

}  // namespace exporter::http
