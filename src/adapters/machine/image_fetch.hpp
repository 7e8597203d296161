#pragma once

#include "image_store.hpp"
#include "workspace_runtime.hpp"

namespace superagent::machine {

// Brings one image into the store. What a repository names is downloaded or built in a sandbox that
// reaches what `prepare` does, and every image is unpacked in a second one that reaches nothing.
class ImageFetch {
 public:
  // `last` is what the name meant before, and serves if the registry does not answer. `done` may
  // destroy this.
  ImageFetch(Context& context, Workspace workspace, ImageRequest request, ImagePtr last,
             Done<ImagePtr> done);

 private:
  using Words = std::vector<std::string>;
  using Answer = WorkspaceRuntime::Answer;
  struct Inspection {
    std::string digest;
    std::string json;
  };

  void begin();
  void look_up();
  void check_manifest(const std::string& json);
  void check_settings();
  void download();
  void build();
  void unpack();
  void store(const std::string& digest);
  void finish(Result<ImagePtr> result);

  void inspect(Words arguments, std::function<void(const Inspection&)> next);
  // Outside any sandbox if the operator named the image, until it is unpacked.
  void run(const char* script, const Words& arguments, std::function<void(const Answer&)> next);
  Done<> then(std::function<void()> next);
  // `error.cause` follows the image's name.
  void reject(const Error& error);
  void reject_size();
  void reject_transfer(const Answer& answer);
  // A sentence on those that were refused, if any.
  std::string unlisted_hosts(const Answer& answer);
  std::string id_of(const std::string& digest) const;
  std::filesystem::path folder_of(const WorkspaceRuntime& sandbox) const;

  Context& context_;
  const Workspace workspace_;
  const ImageRequest request_;
  const ImageName name_;
  const ImagePtr last_;
  Done<ImagePtr> done_;
  std::string digest_;  // Empty for a build, or until the registry has answered.
  os::KeyedQueue::Release release_;
  std::shared_ptr<WorkspaceRuntime> downloader_;
  std::shared_ptr<WorkspaceRuntime> unpacker_;
  WorkspaceRuntime::Refusals refusals_;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
