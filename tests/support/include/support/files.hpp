#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "superagent/base/text.hpp"

namespace superagent::testing {

class TemporaryDirectory {
 public:
  TemporaryDirectory() { std::filesystem::create_directory(path_); }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("sa-" + random_hex(12));
};

inline std::string read_file(const std::filesystem::path& file) {
  std::ostringstream content;
  content << std::ifstream{file, std::ios::binary}.rdbuf();
  return content.str();
}

inline void write_file(const std::filesystem::path& file, std::string_view content) {
  std::filesystem::create_directories(file.parent_path());
  std::ofstream{file, std::ios::binary} << content;
}

// Public recordings, beside the checkout. Tests run from the checkout's root.
inline const std::filesystem::path shared_data = "../shared/data";

}  // namespace superagent::testing

#define SKIP_WITHOUT_SHARED_DATA()                                  \
  if (!std::filesystem::exists(::superagent::testing::shared_data)) \
  GTEST_SKIP() << "../shared/data is absent"
