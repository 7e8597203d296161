#include "image_fetch.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "git.hpp"
#include "image_scripts.hpp"
#include "readable.hpp"
#include "side_sandbox.hpp"
#include "superagent/adapters/machine/images.hpp"
#include "superagent/base/log.hpp"
#include "superagent/base/text.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;

constexpr const char* download_path = "/.superagent/download";

// The operator's mirrors and rules for signatures, which hold no secret.
void show_registry_settings(wire::Setup& setup) {
  const char* home = std::getenv("HOME");
  const auto own = fs::path{home != nullptr ? home : "/"} / ".config/containers";
  const fs::path system = "/etc/containers";
  for (const char* name : {"policy.json", "registries.conf", "registries.conf.d"}) {
    const auto source = is_there(own / name) ? own / name : system / name;
    if (is_there(source)) setup.mounts.push_back({source, system / name});
  }
}

std::vector<std::string> listed_on_loopback(const Recipe& recipe) {
  std::set<std::string> hosts;
  for (const auto& [kind, listener, credential] : routes_of(recipe)) {
    if (kind != Route::Kind::loopback || listener.address.contains(':')) continue;
    hosts.insert(fmt::format("{}:{}", listener.address, listener.port));
    hosts.insert(fmt::format("localhost:{}", listener.port));
  }
  return {hosts.begin(), hosts.end()};
}

}  // namespace

Result<> check_image_programs(bool builds) {
  std::vector<std::string> missing{"skopeo", "umoci"};
  if (builds) missing.emplace_back("buildah");
  std::erase_if(missing, [](const std::string& name) {
    return is_there("/usr/bin/" + name) || is_there("/usr/local/bin/" + name);
  });
  if (missing.empty()) return {};
  return refuse(fmt::format("Images need {}, which /usr lacks.", join(missing, " and ")),
                fmt::format("Run `apt-get install {}` as root.", join(missing, " ")));
}

ImageFetch::ImageFetch(Context& context, Workspace workspace, ImageRequest request, ImagePtr last,
                       Done<ImagePtr> done)
    : context_{context},
      workspace_{std::move(workspace)},
      request_{std::move(request)},
      name_{request_.image.name},
      last_{std::move(last)},
      done_{std::move(done)} {
  then([this] { begin(); })(check_image_programs(request_.image.name.empty()));
}

void ImageFetch::begin() {
  const bool builds = request_.image.name.empty();
  downloader_ = make_side_sandbox(context_, workspace_, {.network = workspace_.recipe.network},
                                  {.to_setup = [builds](wire::Setup& setup) {
                                    show_registry_settings(setup);
                                    setup.emulates_root = builds;
                                  }});
  refusals_ = downloader_->watch_refusals();
  if (request_.is_trusted) {
    std::error_code ignored;
    fs::create_directories(folder_of(*downloader_) / "home", ignored);
    return look_up();
  }
  downloader_->boot(WorkspaceRuntime::Reach::any_public_host, then([this, builds] {
                      run(image_scripts::configure, listed_on_loopback(workspace_.recipe),
                          [this, builds](const Answer&) { builds ? build() : look_up(); });
                    }));
}

void ImageFetch::look_up() {
  inspect({"--raw", name_.address()}, [this](const Inspection& found) {
    digest_ = found.digest;
    // Another repository may be fetching the same.
    auto step = [this, json = found.json](const os::KeyedQueue::Release& release) {
      release_ = release;
      if (const auto image = context_.images.find(id_of(digest_))) return finish(image);
      check_manifest(json);
    };
    context_.images.queue().enqueue(id_of(digest_), lifetime_.guard(step));
  });
}

void ImageFetch::check_manifest(const std::string& json) {
  const auto check_size = [this](const Result<Manifest>& manifest) {
    if (!manifest) return reject(manifest.error());
    if (manifest->bytes > context_.options.image_mb << 20) return reject_size();
    check_settings();
  };
  const auto manifest = read_manifest(json);
  if (!manifest || manifest->ours.empty()) return check_size(manifest);
  inspect({"--raw", name_.address(manifest->ours)},
          [check_size](const Inspection& found) { check_size(read_manifest(found.json)); });
}

void ImageFetch::check_settings() {
  inspect({"--config", name_.address(digest_)}, [this](const Inspection& found) {
    if (const auto settings = read_settings(found.json); !settings) return reject(settings.error());
    then([this] { download(); })(context_.storage.check_room());
  });
}

void ImageFetch::download() {
  log::info("Downloading the image {}.", request_.title());
  Words arguments{std::to_string(context_.options.image_mb), name_.address(digest_)};
  if (name_.is_on_loopback) arguments.insert(arguments.begin() + 1, "--src-tls-verify=false");
  run(image_scripts::download, arguments,
      [this](const Answer& answer) { answer.ending.ok() ? unpack() : reject_transfer(answer); });
}

void ImageFetch::build() {
  log::info("Building {} of {}.", request_.title(), workspace_.repository);
  const auto& image = request_.image;
  const fs::path tree = wire::tree_path;
  Words arguments{"--file", tree / image.dockerfile, "--target", image.target};
  for (const auto& [name, value] : image.arguments) {
    arguments.push_back("--build-arg=" + name + "=" + value);
  }
  arguments.push_back((tree / image.context).lexically_normal());
  const auto on_built = [this](const Answer& answer) {
    if (answer.ending.ok()) return unpack();
    downloader_->refuse_missed(answer.ending, ProxyUse::always);
    // The output comes last, so the remedy is part of the cause.
    reject({.cause = fmt::format(
                "cannot be built: buildah {}.{} Correct the Dockerfile on the default branch, or "
                "set `image` in the repository's settings. Its output ends:\n{}",
                answer.ending.describe(), unlisted_hosts(answer), trim(readable(answer.output)))});
  };
  git::clone(*downloader_, workspace_.trusted_commit,
             then([=, this] { run(image_scripts::build, arguments, on_built); }));
}

// A Dockerfile's steps may have left a link in the layout's place, so the whole home is mounted.
void ImageFetch::unpack() {
  downloader_->shut_down();
  unpacker_ =
      make_side_sandbox(context_, workspace_, {},
                        {.to_setup = [home = folder_of(*downloader_) / "home"](auto& setup) {
                          setup.mounts.push_back({home, download_path});
                        }});
  const auto on_unpacked = [this](const Answer& answer) {
    const auto said = first_words(readable(answer.output), 400);
    if (answer.ending.ok() && is_digest(said)) return store(digest_.empty() ? said : digest_);
    if (answer.ending.exit_code == image_scripts::too_large) return reject_size();
    const bool escapes = answer.ending.exit_code == image_scripts::leads_outside;
    reject({.cause = escapes ? fmt::format("has a layer with a path that leads outside: {}.", said)
                             : fmt::format("cannot be unpacked ({}): {}.", answer.ending.describe(),
                                           said),
            .remedy = "Build it again from a source that you trust, or name another image."});
  };
  unpacker_->boot(
      WorkspaceRuntime::Reach::listed_hosts, then([this, on_unpacked] {
        run(image_scripts::unpack,
            {download_path + std::string{"/layout"}, std::to_string(context_.options.image_mb)},
            on_unpacked);
      }));
}

void ImageFetch::store(const std::string& digest) {
  const auto tree = folder_of(*unpacker_) / "tree";
  if (const auto settings = read_settings(content_of(tree / "settings.json")); !settings) {
    return reject(settings.error());
  }
  const auto id = id_of(digest);
  const auto folder = context_.images.folder(id);
  std::error_code error;
  if (!context_.images.find(id)) {
    context_.storage.discard_or_warn(folder);
    fs::create_directories(folder.parent_path(), error);
    fs::permissions(folder.parent_path(), fs::perms::owner_all, error);
    fs::rename(tree, folder, error);
  }
  if (const auto image = context_.images.find(id)) return finish(image);
  reject({.cause = fmt::format("cannot be stored: {}.", error.message()),
          .remedy = "Check `state_dir`."});
}

void ImageFetch::finish(Result<ImagePtr> result) {
  if (release_) release_();
  remove_side_sandbox(unpacker_);
  remove_side_sandbox(downloader_);
  context_.post(done_, std::move(result));
}

void ImageFetch::inspect(Words arguments, std::function<void(const Inspection&)> next) {
  const bool may_fall_back = last_ && digest_.empty();
  if (name_.is_on_loopback) arguments.insert(arguments.begin(), "--tls-verify=false");
  arguments.insert(arguments.begin(), {"--command-timeout", may_fall_back ? "5s" : "60s", "inspect",
                                       "--retry-times", may_fall_back ? "0" : "1"});
  run(image_scripts::inspect, arguments, [this, may_fall_back, next](const Answer& answer) {
    const auto digest = answer.output.substr(0, answer.output.find('\n'));
    if (answer.ending.ok() && is_digest(digest)) {
      return next({digest, answer.output.substr(digest.size())});
    }
    if (!may_fall_back) return reject_transfer(answer);
    log::warning("The image {} is used as it was last seen. {}", request_.title(),
                 first_words(valid_utf8(answer.output), 400));
    finish(last_);
  });
}

void ImageFetch::run(const char* script, const Words& arguments,
                     std::function<void(const Answer&)> next) {
  const auto timeout = context_.options.prepare_timeout;
  const auto answered = lifetime_.guard([this, next](const Result<Answer>& answer) {
    answer ? next(*answer) : finish(std::unexpected{answer.error()});
  });
  const bool is_outside = request_.is_trusted && !unpacker_;
  Words words{"/bin/sh", "-ec",
              std::string{is_outside ? "" : "cd"} + image_scripts::prelude + script, "sh"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  if (!is_outside) {
    auto& sandbox = unpacker_ ? *unpacker_ : *downloader_;
    return sandbox.ask({words, job_environment(sandbox.workspace(), ProxyUse::always)}, timeout,
                       answered);
  }
  os::run(context_.loop, {.arguments = words, .directory = folder_of(*downloader_) / "home"},
          {.timeout = timeout}, [on_answer = Done<Answer>{answered}](const Result<os::Exit>& exit) {
            if (!exit) return on_answer(std::unexpected{exit.error()});
            on_answer(Answer{{exit->code, exit->timed_out ? "timed out" : "was killed"},
                             exit->ok() ? exit->output : exit->errors});
          });
}

Done<> ImageFetch::then(std::function<void()> next) {
  return lifetime_.guard([this, next = std::move(next)](const Result<>& result) {
    result ? next() : finish(std::unexpected{result.error()});
  });
}

void ImageFetch::reject(const Error& error) {
  finish(refuse(fmt::format("The image {}{} {}", request_.image.name.empty() ? "of " : "",
                            request_.title(), error.cause),
                error.remedy));
}

void ImageFetch::reject_size() {
  reject({.cause = fmt::format("is larger than {} MB.", context_.options.image_mb),
          .remedy = "Name a smaller one, or raise `workers.image_mb`."});
}

void ImageFetch::reject_transfer(const Answer& answer) {
  auto cause = first_words(valid_utf8(answer.output), 600);
  if (!answer.ending.exit_code) cause = "skopeo " + answer.ending.describe();
  reject({.cause = fmt::format("cannot be fetched: {}.{}", cause, unlisted_hosts(answer)),
          .remedy = request_.is_trusted
                        ? "Check `image`, that its registry is up, and that the daemon's user has "
                          "run `skopeo login` if it needs that."
                        : "Check its name, and that its registry is up. One at a private address "
                          "must be in `network`, and one that needs a login must be named in the "
                          "repository's settings."});
}

std::string ImageFetch::unlisted_hosts(const Answer& answer) {
  downloader_->refuse_missed(answer.ending, ProxyUse::always);
  return refusals_->empty() ? "" : " `network` does not list " + join(*refusals_, ", ") + ".";
}

std::string ImageFetch::id_of(const std::string& digest) const {
  return digest.substr(digest.find(':') + 1) + (request_.is_trusted ? "" : "-anonymous");
}

fs::path ImageFetch::folder_of(const WorkspaceRuntime& sandbox) const {
  return context_.storage.workspace(sandbox.name());
}

}  // namespace superagent::machine
