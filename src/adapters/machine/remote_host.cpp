#include "remote_host.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "readable.hpp"
#include "superagent/base/encoding.hpp"
#include "superagent/base/text.hpp"
#include "superagent/wire/instance.hpp"

namespace superagent::machine {
namespace {

constexpr Duration chore_timeout = 1h;
constexpr std::size_t max_chore_output = std::size_t{1} << 20;

// The other side of the chore `lfs`. What the machine has is listed twice, so that a name which
// only it gives is never sent. The script stays until all that it wrote has been read.
constexpr const char* send_lfs_script = R"sh(
cd "$1/lfs/objects"
has=$(sed '/^$/q')
{ printf '%s\n' "$has" "$has"; find . -type f; } | sort | uniq -u | while read -r file; do
  echo "${file##*/} $(stat -c %s "$file")"
  cat "$file"
done
echo
cat >/dev/null
)sh";

// A sandbox's hand on a pool machine. Its frames are tunnelled through the host's hand.
class InnerHand final : public os::Child {
 public:
  InnerHand(std::shared_ptr<RemoteHost> remote_host, Sandbox& outer, RemoteHost::Words words,
            Transport::Ended ended)
      : remote_host_{std::move(remote_host)}, outer_{outer} {
    std::tie(task_, stream_) = outer.attach(
        {.run = {std::move(words)},
         .on_output = lifetime_.guard([this](std::string_view bytes) { errors_.append(bytes); })},
        lifetime_.guard([this, ended = std::move(ended)](const Result<Ending>& ending) {
          ended(ending ? os::Exit{.code = ending->exit_code, .errors = errors_.text()}
                       : os::Exit{.errors = ending.error().cause});
        }));
  }

  // A hand ends when its input does.
  ~InnerHand() override { stream_->close(); }

  os::StreamPtr stdio() override { return stream_; }
  void signal(int) override { outer_.stop(task_, "stopped"); }

 private:
  std::shared_ptr<RemoteHost> remote_host_;
  Sandbox& outer_;
  Sandbox::TaskId task_ = 0;
  os::StreamPtr stream_;
  OutputTail errors_{2000};
  Lifetime lifetime_;
};

std::string default_branch_of(const std::string& mirror) {
  constexpr std::string_view prefix = "ref: refs/heads/";
  std::string head;
  std::getline(std::ifstream{mirror + "/HEAD"}, head);
  return head.starts_with(prefix) ? head.substr(prefix.size()) : "main";
}

}  // namespace

RemoteHost::RemoteHost(Context& context, std::string machine, TicketId ticket)
    : context_{context},
      machine_{std::move(machine)},
      hand_{std::make_shared<Sandbox>(context.loop, nullptr)} {
  const auto identity = context.storage.identity();
  if (!identity) {
    failure_ = identity.error();
    return;
  }
  identity_ = *identity;
  const auto folder = ticket ? identity_ + "-" + lowercase(ticket.str()) : "";
  // The key is held until the hand exits, so a ticket never has two jobs in a cluster's queue.
  context.storage.enqueue(
      machine_ + " " + folder,
      [this, folder, weak = std::weak_ptr{hand_},
       held = std::shared_ptr<Sandbox>{}](const os::KeyedQueue::Release& release) mutable {
        held = weak.lock();
        if (!held) return release();
        start(remote_transport(context_.loop, context_.options, machine_), folder);
        held->when_gone(release);
      });
}

RemoteHost::RemoteHost(Context& context, std::string machine, const InstanceWish& wish)
    : context_{context},
      machine_{std::move(machine)},
      hand_{std::make_shared<Sandbox>(context.loop, nullptr)} {
  instance_ =
      context.provisioners.at(machine_)->acquire(wish, [this](const Result<os::Command>& link) {
        if (link)
          return start(instance_transport(context_.loop, context_.options, machine_, *link), "");
        on_started(fail(ErrorKind::offline, link.error().cause, link.error().remedy));
      });
}

RemoteHost::~RemoteHost() {
  if (launched_) hand_->close();
}

void RemoteHost::start(const Transport& transport, const std::string& folder) {
  launched_ = true;
  hand_->start(transport,
               {.directory = folder,
                .limits = {.disk_reserve_mb = context_.options.disk_reserve_mb},
                .role = wire::pool_machine},
               lifetime_.guard([this](const Result<>& started) { on_started(started); }));
}

void RemoteHost::on_started(const Result<>& started) {
  const auto self = shared_from_this();
  started_ = true;
  if (!started) failure_ = started.error();
  for (auto& waiter : std::exchange(waiters_, {})) when_up(std::move(waiter));
}

void RemoteHost::when_up(Done<> done) {
  if (failure_) return done(std::unexpected{*failure_});
  if (!started_) return waiters_.push_back(std::move(done));
  done(is_up() ? Result<>{} : std::unexpected{lost()});
}

Error RemoteHost::lost() const {
  return {ErrorKind::offline, fmt::format("The link to the machine `{}` was lost.", machine_)};
}

Task RemoteHost::task_of(const char* purpose, Words words, Done<std::string> done,
                         Done<Ending>& ended) const {
  const auto output = std::make_shared<OutputTail>(2000);
  ended = [what = fmt::format("Cannot {} on the machine `{}`", purpose, machine_), lost = lost(),
           output, done = std::move(done)](const Result<Ending>& ending) {
    if (!ending) return done(std::unexpected{lost});
    if (ending->closed) return done(closed_meanwhile());
    if (ending->ok()) return done(output->text());
    done(fail(ErrorKind::needs_operator,
              fmt::format("{} ({}): {}.", what, ending->describe(), trim(output->text())),
              "Check the folder that --workspaces names there, and its disk."));
  };
  return {.run = {std::move(words)},
          .timeout = chore_timeout,
          .max_output = max_chore_output,
          .on_output = [output](std::string_view bytes) { output->append(bytes); }};
}

void RemoteHost::chore(const char* purpose, Words words, Done<std::string> done) {
  when_up(then(done, [=, this] {
    Done<Ending> ended;
    auto task = task_of(purpose, words, done, ended);
    hand_->run(std::move(task), ended);
  }));
}

void RemoteHost::read_variables(Done<std::map<std::string, std::string>> done) {
  when_up(then(done, [=, this] {
    const auto listing = std::make_shared<std::string>();
    Done<Ending> ended;
    auto task = task_of("read the image's variables", {"variables"},
                        then(done,
                             [=](const std::string&) {
                               std::map<std::string, std::string> variables;
                               for (const std::string& entry : split(*listing, '\0')) {
                                 const auto equals = entry.find('=');
                                 if (equals != entry.npos)
                                   variables[entry.substr(0, equals)] = entry.substr(equals + 1);
                               }
                               done(std::move(variables));
                             }),
                        ended);
    task.on_output = [listing](std::string_view bytes) { *listing += bytes; };
    hand_->run(std::move(task), ended);
  }));
}

// With git's own protocol, so only what is new travels. The side that runs here only reads.
void RemoteHost::copy_mirror(const std::string& mirror, const Words& commits, Done<> done) {
  Words words{"mirror", name_of_copy(mirror), default_branch_of(mirror)};
  std::ranges::copy_if(commits, std::back_inserter(words),
                       [](const auto& commit) { return !commit.empty(); });
  const Done<> copy_lfs_files = then(done, [=, weak = weak_from_this()] {
    if (std::error_code missing; !std::filesystem::exists(mirror + "/lfs", missing))
      return done({});
    const auto self = weak.lock();
    if (!self) return done(closed_meanwhile());
    self->feed({"lfs", self->name_of_copy(mirror)}, {"sh", "-ec", send_lfs_script, "sh", mirror},
               done);
  });
  feed(words,
       {"git", "-c", "uploadpack.allowAnySHA1InWant=true", "upload-pack", "--strict", mirror},
       copy_lfs_files);
}

void RemoteHost::feed(const Words& chore, const Words& program, const Done<>& done) {
  when_up(then(done, [=, this] {
    auto child = os::Child::start(context_.loop, bare_command(program), [](const os::Exit&) {});
    if (!child) return done(std::unexpected{child.error()});
    const std::shared_ptr<os::Child> sender = std::move(*child);
    Done<Ending> ended;
    auto task = task_of("copy the repository", chore, discarding(done), ended);
    const auto stream =
        hand_
            ->attach(std::move(task),
                     [sender, ended](const Result<Ending>& ending) { ended(ending); })
            .second;
    os::splice(stream, sender->stdio(), {});
  }));
}

std::string RemoteHost::name_of_copy(const std::string& mirror) const {
  if (instance_) return wire::instance_mirror;
  return identity_ + "-" + digest(std::filesystem::path{mirror}.filename().string());
}

Transport RemoteHost::sandbox_transport(const std::string& workspace, const std::string& mirror) {
  const auto words =
      workspace.empty() ? Words{"sandbox"} : Words{"sandbox", workspace, name_of_copy(mirror)};
  const auto self = shared_from_this();
  return {.launch = [self, words](Transport::Ended ended) -> Result<std::unique_ptr<os::Child>> {
            if (!self->is_up()) return std::unexpected{self->lost()};
            return std::make_unique<InnerHand>(self, *self->hand_, words, std::move(ended));
          },
          .explain =
              [self](const FailedStart& failure) {
                if (!self->is_up()) return self->lost();
                auto error = explain_failed_start(failure.text, false);
                error.cause = fmt::format("On the machine `{}`: {}", self->machine_, error.cause);
                return error;
              },
          // Longer than the silence timeout, so that a lost link is reported as the host's.
          .start_timeout = 60s + 2 * context_.options.launchers.at(machine_).silence_timeout};
}

}  // namespace superagent::machine
