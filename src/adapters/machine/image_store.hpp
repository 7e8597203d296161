#pragma once

#include <filesystem>
#include <memory>

#include "oci.hpp"
#include "superagent/base/async.hpp"
#include "superagent/domain/workspace.hpp"
#include "superagent/os/keyed_queue.hpp"

namespace superagent::machine {

struct Context;
class ImageFetch;

struct ImageRequest {
  devcontainer::Image image;
  // Named by the operator, and so fetched with their logins and from any address.
  bool is_trusted = false;
  std::string inputs;  // Of a build: changes with the files that it reads.

  const std::string& title() const { return image.name.empty() ? image.dockerfile : image.name; }
};

// It is not deleted while this is held.
struct StoredImage {
  std::string id;  // Its digest, and "-anonymous" unless the operator named it.
  std::filesystem::path root;
  ImageSettings settings;
};
using ImagePtr = std::shared_ptr<const StoredImage>;

// The unpacked images, which all tickets share.
//   images/ID/               rootfs/ and settings.json; never changed
//   image-uses/latest-KEY    the ID that a repository's request got last
//   image-uses/OWNER-KEY     the ID that a workspace got, and keeps
// An image is deleted once no use names it.
class ImageStore {
 public:
  explicit ImageStore(Context& context);
  ~ImageStore();

  // Every failure is permanent, so that no ticket holds a slot while a registry is down.
  void get(const Workspace& workspace, const ImageRequest& request, Done<ImagePtr> done);
  // For when the workspace is gone.
  void release(const Workspace& workspace);

  // Null if it is not there.
  ImagePtr find(const std::string& id);
  std::filesystem::path folder(const std::string& id) const;
  // Runs the steps for one ID in turn.
  os::KeyedQueue& queue() { return queue_; }

 private:
  void fetch(const Workspace& workspace, const ImageRequest& request, const std::string& key,
             const Done<ImagePtr>& done);
  ImagePtr used_by(const std::string& use);
  void record(const std::string& use, const StoredImage& image);
  void collect();

  Context& context_;
  const std::filesystem::path uses_;
  os::KeyedQueue queue_;
  std::map<std::string, std::weak_ptr<const StoredImage>> held_;
  SharedCalls<ImagePtr> calls_;
  std::map<std::string, std::unique_ptr<ImageFetch>> fetches_;
  Lifetime lifetime_;
};

}  // namespace superagent::machine
