#include "files.hpp"
#include "git.hpp"
#include "jobs.hpp"
#include "programs.hpp"

namespace superagent::machine {
namespace {

using Purpose = Workplace::Purpose;

class LocalMachine final : public Host {
 public:
  LocalMachine(os::Loop& loop, proxy::Proxy& proxy, Options options)
      : site_{loop, proxy, std::move(options)}, jobs_{site_}, file_turns_{loop} {}

  void open(const Workspace& workspace, Done<> done) override {
    inside<void>(workspace, std::move(done), [](Enclosure&, const Done<>& done) { done({}); });
  }

  void close(TicketId ticket, Done<> done) override {
    retire(ticket);
    site_.storage.take_turn(ticket.str(), [this, done](const Turns::Release& release) {
      release();
      site_.post(done, {});
    });
  }

  void probe(const std::string&, Done<> done) override {
    check_sandbox(site_.loop, site_.options, std::move(done));
  }

  void remove(TicketId ticket, const std::string&, Done<> done) override {
    retire(ticket);
    site_.storage.remove(ticket.str(),
                         [this, done](const Result<>& result) { site_.post(done, result); });
  }

  void evict(const Workspace& workspace, Done<bool> done) override {
    const auto ticket = workspace.ticket;
    if (jobs_.any_of(ticket) || calls_.contains(ticket) || site_.attached.contains(ticket)) {
      return site_.post(std::move(done), false);
    }
    retire(ticket);
    const auto place = places_[ticket] =
        std::make_shared<Workplace>(site_, workspace, ticket.str(), Purpose::inspect);
    const auto decide = [this, ticket, weak = std::weak_ptr{place},
                         done](const Result<bool>& spare) {
      // Any other call for the ticket has replaced `place`, and wins.
      if (weak.expired() || !places_.contains(ticket) || places_[ticket] != weak.lock()) {
        return site_.post(done, false);
      }
      const auto report = [done, spare](const Result<>& result) {
        done(result ? spare : std::unexpected{result.error()});
      };
      spare.value_or(false) ? remove(ticket, "", report) : close(ticket, report);
    };
    place->when_open([this, workspace, decide](const Result<Enclosure*>& opened) {
      if (opened) return git::is_only(**opened, workspace.commit, decide);
      if (!site_.storage.is_built(workspace.ticket.str())) return decide(true);
      decide(std::unexpected{opened.error()});
    });
  }

  void run(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) override {
    if (const auto fine = jobs_.check(job); !fine) {
      return site_.post(std::move(done), std::unexpected{fine.error()});
    }
    jobs_.run(workspace.ticket, place_of(workspace), job, std::move(done));
  }

  void stop(JobId job) override { jobs_.stop(job); }

  OutputPage output(JobId job, std::int64_t offset, std::size_t max_bytes) override {
    return jobs_.output(job, offset, max_bytes);
  }

  void discard_output(JobId job) override { jobs_.discard_output(job); }

  void verify(const Workspace& workspace, const JobSpec& job, Done<JobOutcome> done) override {
    if (const auto fine = jobs_.check(job); !fine) {
      return site_.post(std::move(done), std::unexpected{fine.error()});
    }
    const auto name = Storage::throwaway_name();
    const auto place = std::make_shared<Workplace>(site_, workspace, name, Purpose::verify);
    const auto entry = throwaways_.emplace(workspace.ticket, place);
    jobs_.run(workspace.ticket, place, job, [this, entry, name, done](Result<JobOutcome> outcome) {
      entry->second->close();
      throwaways_.erase(entry);
      site_.storage.remove(name, [](const Result<>&) {});
      done(std::move(outcome));
    });
  }

  // One at a time, so that two edits of one file both last.
  void file(const Workspace& workspace, const FileRequest& request, Done<FileReply> done) override {
    inside<FileReply>(workspace, std::move(done), [this, request](Enclosure& enclosure, auto done) {
      file_turns_.take(enclosure.name(), [weak = enclosure.weak_from_this(), request,
                                          done](const Turns::Release& release) {
        const auto finish = [release, done](Result<FileReply> reply) {
          release();
          done(std::move(reply));
        };
        if (weak.expired()) return finish(closed_meanwhile());
        call_file_tool(*weak.lock(), request, finish);
      });
    });
  }

  void fetch(const Workspace& workspace, Done<std::string> done) override {
    inside<std::string>(workspace, std::move(done), git::fetch);
  }

  void bundle(const Workspace& workspace, Done<Bundle> done) override {
    inside<Bundle>(workspace, std::move(done), git::bundle);
  }

  void adopt(const Workspace& workspace, const std::string& from, const std::string& to,
             Done<> done) override {
    inside<void>(workspace, std::move(done), [from, to](Enclosure& enclosure, Done<> done) {
      git::adopt(enclosure, from, to, std::move(done));
    });
  }

  void attach(const Workspace& workspace, Program program,
              Done<std::shared_ptr<Attachment>> done) override {
    inside<std::shared_ptr<Attachment>>(workspace, std::move(done),
                                        [program](Enclosure& enclosure, auto done) {
                                          attach_program(enclosure, program, std::move(done));
                                        });
  }

 private:
  const std::shared_ptr<Workplace>& place_of(const Workspace& workspace) {
    auto& place = places_[workspace.ticket];
    if (place && place->is_usable() && place->purpose() == Purpose::work) {
      place->set_network(workspace.recipe.network);
      return place;
    }
    if (place) place->close();
    place = std::make_shared<Workplace>(site_, workspace, workspace.ticket.str(), Purpose::work);
    return place;
  }

  // Opens the workspace and leaves the rest to `action`.
  template <class T>
  void inside(const Workspace& workspace, Done<T> done,
              std::function<void(Enclosure&, Done<T>)> action) {
    const Done<T> finish = [this, call = calls_.insert(workspace.ticket), done](Result<T> result) {
      calls_.erase(call);
      site_.post(done, std::move(result));
    };
    place_of(workspace)->when_open([action, finish](const Result<Enclosure*>& opened) {
      if (!opened) return finish(std::unexpected{opened.error()});
      action(**opened, finish);
    });
  }

  void retire(TicketId ticket) {
    jobs_.stop_waiting(ticket);
    const auto [first, last] = throwaways_.equal_range(ticket);
    for (auto entry = first; entry != last; ++entry) entry->second->close();
    if (const auto entry = places_.extract(ticket)) entry.mapped()->close();
  }

  Site site_;
  Jobs jobs_;
  Turns file_turns_;
  std::map<TicketId, std::shared_ptr<Workplace>> places_;
  std::multimap<TicketId, std::shared_ptr<Workplace>> throwaways_;
  std::multiset<TicketId> calls_;  // In flight, other than jobs.
};

}  // namespace

std::unique_ptr<Host> make_machine(os::Loop& loop, proxy::Proxy& proxy, Options options) {
  options.directory = std::filesystem::absolute(options.directory);
  return std::make_unique<LocalMachine>(loop, proxy, std::move(options));
}

}  // namespace superagent::machine
