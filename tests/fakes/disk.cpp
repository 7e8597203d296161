#include "fakes/disk.hpp"

#include <sqlite3.h>

#include <cstring>
#include <deque>
#include <ranges>
#include <vector>

namespace superagent::testing {
namespace {

struct Overwritten {
  std::size_t offset;
  std::string bytes;
  std::size_t file_size;
};

struct File {
  std::string bytes;
  std::vector<Overwritten> unsynced;
  std::deque<std::vector<std::uint64_t>> shared_memory;
};

}  // namespace

struct Disk::State {
  Timeline& timeline;
  sqlite3_vfs vfs;
  sqlite3_vfs* real;
  std::map<std::string, File> files;
  bool full = false;
};

namespace {

struct Handle : sqlite3_file {
  Disk::State* disk;
  File* file;
};

Disk::State& disk_of(sqlite3_vfs* vfs) { return *static_cast<Disk::State*>(vfs->pAppData); }
Disk::State& disk_of(sqlite3_file* handle) { return *static_cast<Handle*>(handle)->disk; }
File& file_of(sqlite3_file* handle) { return *static_cast<Handle*>(handle)->file; }

int read_at(sqlite3_file* handle, void* buffer, int count, sqlite3_int64 offset) {
  const std::string& bytes = file_of(handle).bytes;
  const auto wanted = static_cast<std::size_t>(count);
  const std::size_t got = bytes.copy(static_cast<char*>(buffer), wanted,
                                     std::min(static_cast<std::size_t>(offset), bytes.size()));
  std::memset(static_cast<char*>(buffer) + got, 0, wanted - got);
  return got == wanted ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

int write_at(sqlite3_file* handle, const void* buffer, int count, sqlite3_int64 offset) {
  if (!disk_of(handle).timeline.survives("write")) return SQLITE_IOERR_WRITE;
  if (disk_of(handle).full) return SQLITE_FULL;
  File& file = file_of(handle);
  const auto at = static_cast<std::size_t>(offset);
  const auto length = static_cast<std::size_t>(count);
  const std::size_t size = file.bytes.size();
  if (at > size) file.bytes.resize(at);
  file.unsynced.push_back({at, file.bytes.substr(at, length), size});
  file.bytes.replace(at, length, static_cast<const char*>(buffer), length);
  return SQLITE_OK;
}

int cut(sqlite3_file* handle, sqlite3_int64 size) {
  if (!disk_of(handle).timeline.alive()) return SQLITE_IOERR_TRUNCATE;
  file_of(handle).bytes.resize(static_cast<std::size_t>(size));
  file_of(handle).unsynced.clear();
  return SQLITE_OK;
}

int make_durable(sqlite3_file* handle, int) {
  if (!disk_of(handle).timeline.survives("before sync")) return SQLITE_IOERR_FSYNC;
  file_of(handle).unsynced.clear();
  disk_of(handle).timeline.survives("after sync");
  return SQLITE_OK;
}

int size_of(sqlite3_file* handle, sqlite3_int64* size) {
  *size = std::ssize(file_of(handle).bytes);
  return SQLITE_OK;
}

int map_region(sqlite3_file* handle, int region, int bytes, int extend, void volatile** start) {
  auto& regions = file_of(handle).shared_memory;
  while (extend && std::ssize(regions) <= region) regions.emplace_back(bytes / 8);
  *start =
      region < std::ssize(regions) ? regions[static_cast<std::size_t>(region)].data() : nullptr;
  return SQLITE_OK;
}

int unmap_regions(sqlite3_file* handle, int) {
  file_of(handle).shared_memory.clear();
  return SQLITE_OK;
}

// There is one connection at a time, so locks are always granted.
const sqlite3_io_methods methods{
    .iVersion = 2,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead = read_at,
    .xWrite = write_at,
    .xTruncate = cut,
    .xSync = make_durable,
    .xFileSize = size_of,
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock = [](sqlite3_file*, int* held) { return *held = 0; },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 4096; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; },
    .xShmMap = map_region,
    .xShmLock = [](sqlite3_file*, int, int, int) { return SQLITE_OK; },
    .xShmBarrier = [](sqlite3_file*) {},
    .xShmUnmap = unmap_regions};

int open_file(sqlite3_vfs* vfs, const char* name, sqlite3_file* opened, int flags, int* granted) {
  opened->pMethods = nullptr;
  if (!name) return SQLITE_CANTOPEN;
  *static_cast<Handle*>(opened) = {{&methods}, &disk_of(vfs), &disk_of(vfs).files[name]};
  if (granted) *granted = flags;
  return SQLITE_OK;
}

int delete_file(sqlite3_vfs* vfs, const char* name, int) {
  if (!disk_of(vfs).timeline.alive()) return SQLITE_IOERR_DELETE;
  disk_of(vfs).files[name] = {};
  return SQLITE_OK;
}

// As on Unix, an empty file counts as missing.
int has_file(sqlite3_vfs* vfs, const char* name, int, int* found) {
  *found = !disk_of(vfs).files[name].bytes.empty();
  return SQLITE_OK;
}

}  // namespace

Disk::Disk(Timeline& timeline) {
  sqlite3_vfs* real = sqlite3_vfs_find(nullptr);
  state_.reset(new State{timeline, *real, real});
  sqlite3_vfs& vfs = state_->vfs;
  vfs.zName = "simulated";
  vfs.szOsFile = sizeof(Handle);
  vfs.pAppData = state_.get();
  vfs.xOpen = open_file;
  vfs.xDelete = delete_file;
  vfs.xAccess = has_file;
  sqlite3_vfs_register(&vfs, /*makeDflt=*/1);
}

Disk::~Disk() {
  sqlite3_vfs_unregister(&state_->vfs);
  sqlite3_vfs_register(state_->real, /*makeDflt=*/1);
}

void Disk::set_full(bool full) {
  if (std::exchange(state_->full, full) != full) {
    state_->timeline.note("DISK", full ? "is full" : "has room again");
  }
}

void Disk::lose_power() {
  for (auto& [name, file] : state_->files) {
    for (const Overwritten& old : std::views::reverse(file.unsynced)) {
      file.bytes.replace(old.offset, old.bytes.size(), old.bytes);
      file.bytes.resize(old.file_size);
    }
    file.unsynced.clear();
  }
}

}  // namespace superagent::testing
