#include "swe_bench.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>

#include "superagent/app/config/files.hpp"
#include "superagent/base/text.hpp"

namespace superagent::app::backtest {
namespace {

constexpr std::uintmax_t max_file_mb = 1000;

Result<> check_instance(const Json& instance, std::set<std::string>& ids) {
  if (!instance.is_object()) return refuse("it is no JSON object");
  for (const char* key : {"instance_id", "base_commit", "problem_statement"}) {
    if (trim(string_at(instance, key)).empty()) return refuse(fmt::format("it has no \"{}\"", key));
  }
  if (lowercase(string_at(instance, "base_commit")).find_first_not_of("0123456789abcdef") !=
      std::string::npos)
    return refuse("its \"base_commit\" is no commit's id");
  if (!ids.insert(string_at(instance, "instance_id")).second)
    return refuse("its \"instance_id\" is taken");
  return {};
}

}  // namespace

Result<std::vector<Json>> read_instances(const std::filesystem::path& file) {
  std::error_code error;
  const auto size = file_size(file, error);
  if (error) return refuse(fmt::format("Cannot read {}: {}.", file.string(), error.message()));
  if (size > max_file_mb * 1'000'000)
    return refuse(fmt::format("{} has more than {} MB.", file.string(), max_file_mb), "Split it.");
  std::string bytes(size, '\0');
  std::ifstream{file, std::ios::binary}.read(bytes.data(), std::ssize(bytes));
  if (auto plain = check_not_utf16(bytes); !plain) return std::unexpected{plain.error()};

  std::vector<Json> instances;
  if (Json whole = parse_json(bytes); whole.is_array()) {
    instances = std::move(whole.get_ref<Json::array_t&>());
  } else if (whole.is_object()) {
    instances.push_back(std::move(whole));
  } else {
    for (const std::string& line : split(bytes, '\n')) {
      if (!trim(line).empty()) instances.push_back(parse_json(line));
    }
  }
  std::set<std::string> ids;
  for (const Json& instance : instances) {
    if (auto valid = check_instance(instance, ids); !valid) {
      return refuse(fmt::format("Task {} of {} cannot be used: {}.", ids.size() + 1, file.string(),
                                valid.error().cause),
                    "Give SWE-bench's instances as a JSON list, or one to a line.");
    }
  }
  return instances;
}

std::string predictions_of(const Results& results) {
  std::string lines;
  for (std::size_t index = 0; index < results.tasks.size(); ++index) {
    const Attempt& attempt = results.attempts.front()[index];
    if (attempt.score == Score::unfinished || attempt.spend.requests == 0) continue;
    lines += dump_json({{"instance_id", results.tasks[index].id},
                        {"model_name_or_path", "superagent-" + results.variants.front()},
                        {"model_patch", attempt.patch}}) +
             "\n";
  }
  return lines;
}

}  // namespace superagent::app::backtest
