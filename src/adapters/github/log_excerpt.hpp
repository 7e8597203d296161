#pragma once

#include <string>
#include <string_view>

namespace superagent::github {

// Without its time and colours.
std::string plain_log_line(std::string line);

// The failing part of a job's log, found while the log streams by, in bounded memory: the first
// lines that look like failures, and what leads up to the runner's last error. Steps with no
// sign of failure are left out, and so are passing tests.
class LogExcerpt {
 public:
  explicit LogExcerpt(std::size_t max_bytes) : max_bytes_{max_bytes} {}

  void add(std::string_view piece);
  // At most `max_bytes`.
  std::string finish();

 private:
  void end_line();
  void end_passes();
  void begin_step();
  void keep_lead_up();

  std::size_t max_bytes_;
  std::string line_;
  std::string recent_;
  std::size_t error_end_ = 0;   // In `recent_`; zero if it holds no error that is not kept yet.
  std::size_t step_start_ = 0;  // In `recent_`.
  bool step_failed_ = false;
  bool is_cut_ = false;     // Whether `recent_` has lost its start.
  std::size_t passes_ = 0;  // Lines in a row, which are not yet in `recent_`.
  int details_left_ = 0;
  std::string last_pass_;
  std::string lead_up_;
  std::string first_failures_;
};

}  // namespace superagent::github
