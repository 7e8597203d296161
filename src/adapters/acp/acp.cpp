#include "superagent/adapters/acp/acp.hpp"

#include "run.hpp"

namespace superagent::acp {
namespace {

class AcpAgent final : public Agent {
 public:
  explicit AcpAgent(Site site) : site_{std::move(site)} {}

  void complete(const ModelRequest& request, Done<ModelReply> done) override {
    const TicketId ticket = request.workspace->ticket;
    if (!is_running(ticket)) runs_[ticket] = std::make_unique<Run>(site_, request);
    runs_[ticket]->work(request, [this, done = std::move(done)](const Result<ModelReply>& reply) {
      site_.loop.post(lifetime_.guard([done, reply] { done(reply); }));
    });
  }

  std::vector<std::string> mounts() const override { return site_.options.mounts; }

  bool is_running(TicketId ticket) const override {
    const auto run = runs_.find(ticket);
    return run != runs_.end() && !run->second->is_over();
  }

  void hurry(TicketId ticket) override {
    if (const auto run = runs_.find(ticket); run != runs_.end()) run->second->hurry();
  }

  void dismiss(TicketId ticket) override {
    if (const auto run = runs_.extract(ticket)) run.mapped()->abandon();
  }

 private:
  Site site_;
  std::map<TicketId, std::unique_ptr<Run>> runs_;
  Lifetime lifetime_;
};

}  // namespace

std::unique_ptr<Agent> make_agent(os::Loop& loop, os::HttpClient& http, machine::Host& host,
                                  Options options) {
  return std::make_unique<AcpAgent>(Site{loop, http, host, std::move(options)});
}

}  // namespace superagent::acp
