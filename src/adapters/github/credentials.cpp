#include "credentials.hpp"

#include "superagent/base/async.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"
#include "urls.hpp"

namespace superagent::github {
namespace {

const char* token_variable(const std::string& host) {
  if (host.ends_with(".ghe.com")) return "GH_TOKEN (GH_ENTERPRISE_TOKEN for an old gh)";
  return host == "github.com" ? "GH_TOKEN" : "GH_ENTERPRISE_TOKEN";
}

class GhCredentials final : public Credentials {
 public:
  GhCredentials(os::Loop& loop, const Options& options) : loop_{loop}, options_{options} {}

  void issue(const std::string&, Done<Token> done) override {
    const auto host = web_host(options_.api_url);
    os::run(loop_, gh_command(options_, {"auth", "token", "--hostname", host}), {.timeout = 30s},
            lifetime_.guard(
                [this, host, done](const Result<os::Exit>& exit) { done(token_in(exit, host)); }));
  }

 private:
  Result<Token> token_in(const Result<os::Exit>& exit, const std::string& host) const {
    if (!exit) return std::unexpected{gh_missing(options_)};
    if (!exit->code) return fail(ErrorKind::transient, "`gh auth token` did not finish.");
    const std::string secret{trim(exit->output)};
    if (!exit->ok() || secret.empty() || secret.find_first_of(" \r\n") != std::string::npos) {
      return fail(
          ErrorKind::needs_operator, "gh is not logged in to " + host + ".",
          fmt::format("Run `gh auth login --hostname {}`, or set {}.", host, token_variable(host)));
    }
    log::add_secret(secret);
    return Token{secret};
  }

  os::Loop& loop_;
  const Options& options_;
  Lifetime lifetime_;
};

}  // namespace

std::unique_ptr<Credentials> credentials_of_gh(os::Loop& loop, const Options& options) {
  return std::make_unique<GhCredentials>(loop, options);
}

os::Headers api_headers(const std::string& token) {
  os::Headers headers{{"Accept", "application/vnd.github+json"},
                      {"User-Agent", "superagent"},
                      {"X-GitHub-Api-Version", std::string{api_version}}};
  if (!token.empty()) headers["Authorization"] = "Bearer " + token;
  return headers;
}

os::Command gh_command(const Options& options, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), options.cli);
  return {.arguments = std::move(arguments),
          .env = {{"NO_COLOR", "1"},
                  {"CLICOLOR_FORCE", "0"},
                  {"GH_FORCE_TTY", ""},
                  {"GH_DEBUG", "0"},
                  {"GH_PROMPT_DISABLED", "1"},
                  {"GH_NO_UPDATE_NOTIFIER", "1"}}};
}

Error gh_missing(const Options& options) {
  return {ErrorKind::needs_operator, "Cannot run `" + options.cli + "`, the GitHub CLI.",
          "Install gh, or set `github.cli` to its path."};
}

}  // namespace superagent::github
