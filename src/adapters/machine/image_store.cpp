#include "image_store.hpp"

#include <fstream>
#include <set>

#include "context.hpp"
#include "image_fetch.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/log.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view latest = "latest-";
constexpr auto unused_age = std::chrono::days{7};
// For a workspace whose end was never told, as after a backup was restored.
constexpr auto abandoned_age = std::chrono::days{90};

std::string key_of(const Workspace& workspace, const ImageRequest& request) {
  const auto& image = request.image;
  std::vector<std::string> parts{workspace.repository, request.is_trusted ? "trusted" : "",
                                 image.name,           image.dockerfile,
                                 image.context,        image.target,
                                 request.inputs};
  for (const auto& [name, value] : image.arguments) parts.push_back(name + "=" + value);
  return digest(devcontainer::shell_line(parts));
}

std::string uses_of(const Workspace& workspace) {
  return digest(workspace.ticket.str() + workspace.owner) + "-";
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator{folder, ignored}, fs::directory_iterator{}};
}

}  // namespace

ImageStore::ImageStore(Context& context)
    : context_{context}, uses_{context.storage.root() / "image-uses"}, queue_{context.loop} {
  collect();
}

ImageStore::~ImageStore() = default;

void ImageStore::get(const Workspace& workspace, const ImageRequest& request, Done<ImagePtr> done) {
  const auto key = key_of(workspace, request);
  const auto use = uses_of(workspace) + key;
  if (const auto pinned = used_by(use)) return context_.post(std::move(done), pinned);
  calls_.join(key,
              then(done,
                   [this, use, done](const ImagePtr& image) {
                     record(use, *image);
                     done(image);
                   }),
              [&](const Done<ImagePtr>& shared) { fetch(workspace, request, key, shared); });
}

void ImageStore::fetch(const Workspace& workspace, const ImageRequest& request,
                       const std::string& key, const Done<ImagePtr>& done) {
  const auto use = std::string{latest} + key;
  const auto last = used_by(use);
  // Neither a build's inputs nor a digest can come to mean something else.
  if (last && (request.image.name.empty() || ImageName{request.image.name}.version.contains('@'))) {
    return context_.post(done, last);
  }
  const auto fetched = [this, key, use, done](const Result<ImagePtr>& image) {
    fetches_.erase(key);
    if (image) record(use, **image);
    collect();
    done(image);
  };
  fetches_[key] = std::make_unique<ImageFetch>(context_, workspace, request, last, fetched);
}

void ImageStore::release(const Workspace& workspace) {
  for (const auto& use : files_in(uses_)) {
    std::error_code ignored;
    if (use.filename().string().starts_with(uses_of(workspace))) fs::remove(use, ignored);
  }
  // By then its sandboxes have let go.
  context_.loop.post(lifetime_.guard([this] { collect(); }));
}

ImagePtr ImageStore::find(const std::string& id) {
  const auto root = folder(id) / "rootfs";
  if (id.empty() || !is_there(root)) return nullptr;
  if (auto image = held_[id].lock()) return image;
  auto settings = read_settings(content_of(folder(id) / "settings.json"));
  if (!settings) return nullptr;
  const auto image = std::make_shared<const StoredImage>(StoredImage{id, root, *settings});
  held_[id] = image;
  return image;
}

fs::path ImageStore::folder(const std::string& id) const {
  return context_.storage.root() / "images" / id;
}

ImagePtr ImageStore::used_by(const std::string& use) {
  std::error_code ignored;
  fs::last_write_time(uses_ / use, fs::file_time_type::clock::now(), ignored);
  return find(content_of(uses_ / use));
}

void ImageStore::record(const std::string& use, const StoredImage& image) {
  std::error_code ignored;
  fs::create_directories(uses_, ignored);
  if (!(std::ofstream{uses_ / use} << image.id << std::flush)) {
    log::warning("Cannot write {}.", (uses_ / use).string());
  }
}

void ImageStore::collect() {
  std::erase_if(held_, [](const auto& entry) { return entry.second.expired(); });
  std::set<std::string> used;
  for (const auto& use : files_in(uses_)) {
    const auto age = use.filename().string().starts_with(latest) ? unused_age : abandoned_age;
    std::error_code ignored;
    if (fs::last_write_time(use, ignored) < fs::file_time_type::clock::now() - age) {
      fs::remove(use, ignored);
    } else {
      used.insert(content_of(use));
    }
  }
  for (const auto& image : files_in(folder({}))) {
    const std::string id = image.filename();
    if (!used.contains(id) && !held_.contains(id)) context_.storage.discard_or_warn(image);
  }
}

}  // namespace superagent::machine
