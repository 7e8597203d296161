#include "trusted_files.hpp"

#include "superagent/base/async.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "transport.hpp"

namespace superagent::machine {
namespace {

using Content = std::optional<std::string>;

std::unexpected<Error> unreadable(const os::Exit& exit) {
  return fail(ErrorKind::transient,
              "Cannot read the mirror: " + first_words(valid_utf8(exit.errors), 300));
}

// Of a file that is too large, enough to tell so.
void read_file(os::Loop& loop, const Workspace& workspace, const std::string& path,
               const Done<Content>& done) {
  os::run(loop,
          bare_command({"git", "--git-dir", workspace.mirror, "cat-file", "--follow-symlinks",
                        "--batch=%(objecttype)"}),
          {.input = workspace.trusted_commit + ":" + path + "\n",
           .max_output = 2 * devcontainer::max_file_bytes},
          then(done, [done](const os::Exit& exit) {
            if (exit.truncated) return done(std::string(devcontainer::max_file_bytes + 1, ' '));
            if (!exit.ok()) return done(unreadable(exit));
            constexpr std::string_view header = "blob\n";
            if (!exit.output.starts_with(header)) return done(std::nullopt);
            done(exit.output.substr(header.size(), exit.output.size() - header.size() - 1));
          }));
}

// The plan is made again with each further file that it asks for.
void plan_with(os::Loop& loop, const Workspace& workspace, std::map<std::string, Content> files,
               const Done<devcontainer::Plan>& done) {
  std::optional<std::string> wanted;
  auto plan = devcontainer::plan_of(workspace.repository, workspace.recipe.devcontainer,
                                    [&](const std::string& path) -> Content {
                                      if (files.contains(path)) return files.at(path);
                                      if (!wanted) wanted = path;
                                      return {};
                                    });
  if (!wanted) return done(std::move(plan));
  read_file(loop, workspace, *wanted, then(done, [=, &loop](Content content) mutable {
              files[*wanted] = std::move(content);
              plan_with(loop, workspace, std::move(files), done);
            }));
}

}  // namespace

void read_devcontainer(os::Loop& loop, const Workspace& workspace,
                       const Done<devcontainer::Plan>& done) {
  plan_with(loop, workspace, {}, done);
}

void read_build_inputs(os::Loop& loop, const Workspace& workspace, const devcontainer::Image& image,
                       const Done<std::string>& done) {
  read_file(
      loop, workspace, image.dockerfile, then(done, [=, &loop](const Content& dockerfile) {
        if (!dockerfile || dockerfile->size() > devcontainer::max_file_bytes) {
          return done(refuse(image.dockerfile + " is not on the default branch, or is over 256 kB.",
                             "Correct that, or set `image` in the repository's settings."));
        }
        // git knows the empty tree, in the mirror's format, without having it.
        auto command = bare_command(
            {"/bin/sh", "-ec",
             R"(export GIT_DIR="$1"; shift; git diff-tree -r $(git hash-object -t tree /dev/null) "$@")",
             "sh", workspace.mirror, workspace.trusted_commit, "--"});
        for (const auto& path : devcontainer::inputs_of(image, *dockerfile)) {
          command.arguments.push_back(path == "." ? path : "./" + path);
        }
        os::run(loop, command, {}, then(done, [done, text = *dockerfile](const os::Exit& exit) {
                  if (!exit.ok()) return done(unreadable(exit));
                  done(digest(text + exit.output));
                }));
      }));
}

}  // namespace superagent::machine
