#include "host.hpp"

#include "superagent/base/text.hpp"
#include "superagent/os/http_client.hpp"
#include "superagent/os/process.hpp"

namespace superagent::survey {
namespace {

os::Exit run(os::Command command, std::string input) {
  command.directory = "/";
  os::Loop loop;
  os::Exit ending;
  os::run(loop, command, {.input = std::move(input)}, [&](const Result<os::Exit>& exit) {
    if (exit) ending = *exit;
    loop.stop();
  });
  loop.run();
  return ending;
}

}  // namespace

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::filesystem::path home() { return variable("HOME"); }

std::string ask(Words arguments, std::map<std::string, std::string> env, std::string input) {
  const auto exit =
      run({.arguments = std::move(arguments), .env = std::move(env)}, std::move(input));
  return exit.ok() ? std::string{trim(exit.output)} : "";
}

std::string ask_all(Words arguments, std::map<std::string, std::string> env) {
  const auto exit = run({.arguments = std::move(arguments), .env = std::move(env)}, {});
  return exit.output + exit.errors;
}

std::filesystem::path real_program(const std::string& name) {
  std::error_code missing;
  return std::filesystem::canonical(os::find_program(name).value_or(""), missing);
}

std::string download(const std::string& url) {
  os::Loop loop;
  os::HttpClient client{loop};
  std::string body;
  client.send({.url = url, .timeout = 3s, .max_body = 1 << 20},
              [&](const Result<os::HttpResponse>& response) {
                if (response && response->status == 200) body = response->body;
                loop.stop();
              });
  loop.run();
  return body;
}

}  // namespace superagent::survey
