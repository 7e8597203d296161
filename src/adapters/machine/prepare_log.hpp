#pragma once

#include "job_log.hpp"

namespace superagent::machine {

// At most 4,000 bytes: the end of `output`, after any errors that came earlier.
std::string failing_part(std::string_view output);

// The output of one run of `prepare`. Its file is deleted, unless the run has failed.
class PrepareLog {
 public:
  PrepareLog(const std::filesystem::path& folder, bool is_trusted);
  ~PrepareLog();

  void append(std::string_view bytes);
  // For how long it has run, and its last line if the commit is trusted.
  std::string progress() const;
  // Keeps the file. Gives its path and the failing part, as sentences that each start with a space.
  std::string keep();

 private:
  std::filesystem::path path_;
  JobLog file_;
  OutputTail end_{1000};
  bool is_trusted_;
  bool is_kept_ = false;
  Time began_at_;
};

}  // namespace superagent::machine
