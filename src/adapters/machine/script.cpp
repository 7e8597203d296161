#include "script.hpp"

#include <fmt/core.h>

#include <fstream>

#include "readable.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine::git {
namespace {

namespace fs = std::filesystem;

constexpr Duration timeout = 10min;
constexpr std::size_t input_chunk_bytes = 256 << 10;

constexpr const char* prelude = R"(
git() {
  command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c gc.auto=0 \
    -c maintenance.auto=false -c color.ui=false -c checkout.workers=0 "$@"
}
changes() { git --no-optional-locks status --porcelain --untracked-files=normal "$@" 2>/dev/null; }
)";

wire::Run script_run(const WorkspaceRuntime& runtime, const std::string& script,
                     const std::vector<std::string>& arguments) {
  wire::Run run{{own_shell(runtime.workspace()), "-ec",
                 fmt::format("mirror={}{}{}", wire::mirror_path, prelude, script), "sh"},
                own_environment(runtime.workspace())};
  run.arguments.insert(run.arguments.end(), arguments.begin(), arguments.end());
  return run;
}

Result<> outcome_of_copy(const Result<Ending>& ending) {
  if (!ending) return std::unexpected{ending.error()};
  if (ending->closed) return closed_meanwhile();
  if (!ending->ok()) return refuse("Cannot copy the commits: " + ending->describe());
  return {};
}

void send_rest(const std::shared_ptr<std::ifstream>& file, const os::StreamPtr& stream) {
  std::string chunk(input_chunk_bytes, '\0');
  chunk.resize(static_cast<std::size_t>(file->read(chunk.data(), std::ssize(chunk)).gcount()));
  if (chunk.empty()) return stream->finish();
  stream->write(std::move(chunk), [file, stream](const Result<>& written) {
    if (written) send_rest(file, stream);
  });
}

}  // namespace

void run(WorkspaceRuntime& runtime, const char* purpose, const std::string& script,
         const std::vector<std::string>& arguments, Done<std::string> done) {
  runtime.ask(script_run(runtime, script, arguments), timeout,
              [purpose, done = std::move(done)](const Result<WorkspaceRuntime::Answer>& answer) {
                if (!answer) return done(std::unexpected{answer.error()});
                const auto text = readable(answer->output);
                if (answer->ending.ok()) return done(text);
                done(refuse(fmt::format("Cannot {} (git {}): {}", purpose,
                                        answer->ending.describe(), trim(tail(text, 2000)))));
              });
}

Done<std::string> without_output(Done<> done) {
  return [done = std::move(done)](const Result<std::string>& output) {
    done(output ? Result<>{} : std::unexpected{output.error()});
  };
}

void download(WorkspaceRuntime& runtime, const std::string& inside, const fs::path& outside,
              std::size_t max_bytes, const Done<>& done) {
  if (!runtime.is_up()) return done(closed_meanwhile());
  std::error_code ignored;
  fs::create_directories(outside.parent_path(), ignored);
  const auto file = std::make_shared<std::ofstream>(outside, std::ios::binary);
  const auto on_ended = [file, outside, done](const Result<Ending>& ending) {
    file->close();
    auto copied = outcome_of_copy(ending);
    if (copied && file->fail()) {
      copied = fail(ErrorKind::needs_operator, "Cannot write " + outside.string() + ".",
                    "Free some space.");
    }
    std::error_code ignored;
    if (!copied) fs::remove(outside, ignored);
    done(copied);
  };
  runtime.sandbox().run({.run = script_run(runtime, R"(exec <"$1"; rm "$1"; exec cat)", {inside}),
                         .timeout = timeout,
                         .max_output = max_bytes,
                         .on_output = [file](std::string_view bytes) { *file << bytes; }},
                        on_ended);
}

void run_with_input(WorkspaceRuntime& runtime, const char* purpose, const std::string& script,
                    const std::vector<std::string>& arguments, const fs::path& input,
                    const Done<>& done) {
  if (!runtime.is_up()) return done(closed_meanwhile());
  const auto errors = std::make_shared<OutputTail>(2000);
  // It is kept until the task ends, since closing it might drop what has not been read.
  const auto stream = std::make_shared<os::StreamPtr>();
  const auto on_ended = [purpose, errors, stream, done](const Result<Ending>& ending) {
    (*stream)->close();
    if (!ending) return done(std::unexpected{ending.error()});
    if (ending->closed) return done(closed_meanwhile());
    if (ending->ok()) return done({});
    done(refuse(
        fmt::format("Cannot {} (git {}): {}", purpose, ending->describe(), trim(errors->text()))));
  };
  // Standard output stays open, since its end would soon close the input too.
  Task task{.run = script_run(runtime, "exec 3>&1 >&2\n" + script, arguments),
            .timeout = timeout,
            .on_output = [errors](std::string_view bytes) { errors->append(bytes); }};
  *stream = runtime.sandbox().attach(std::move(task), on_ended).second;
  send_rest(std::make_shared<std::ifstream>(input, std::ios::binary), *stream);
}

}  // namespace superagent::machine::git
