#pragma once

#include <filesystem>
#include <fstream>

#include "readable.hpp"
#include "superagent/ports/machine.hpp"

namespace superagent::machine {

// A job's output as readable text in a file of at most 64 MB. Of a longer one the middle is lost.
class JobLog {
 public:
  explicit JobLog(std::filesystem::path file);

  void append(std::string_view bytes);
  OutputPage page(std::int64_t offset, std::size_t max_bytes) const;
  // Completes the file. Gives an outcome with only the output filled in.
  JobOutcome finish(std::size_t inline_bytes);

 private:
  void write(std::string_view text);
  std::string unwritten() const;

  std::filesystem::path path_;
  std::ofstream file_;
  std::size_t written_ = 0;
  bool full_ = false;
  ReadableText text_;
  OutputTail tail_;
};

// A page of the text in `file` followed by `rest`.
OutputPage read_page(const std::filesystem::path& file, std::string_view rest, std::int64_t offset,
                     std::size_t max_bytes);

}  // namespace superagent::machine
