#include "superagent/app/daemon/daemon.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <csignal>

#include "hand_copy.hpp"
#include "refused_hosts.hpp"
#include "snapshot_refresher.hpp"
#include "superagent/app/api/change_notifier.hpp"
#include "superagent/app/api/operations.hpp"
#include "superagent/app/state/own_store.hpp"
#include "superagent/app/state/process_lock.hpp"
#include "superagent/app/state/state_dir.hpp"
#include "superagent/app/state/store_reader.hpp"
#include "superagent/app/web/token.hpp"
#include "superagent/app/web/web.hpp"
#include "superagent/app/wiring/adapters.hpp"
#include "superagent/app/wiring/load_config.hpp"
#include "superagent/app/wiring/loop_clock.hpp"
#include "superagent/base/async.hpp"
#include "superagent/base/text.hpp"
#include "superagent/domain/placement.hpp"
#include "superagent/os/run_logging_faults.hpp"
#include "takeover.hpp"

namespace superagent::app {
namespace {

constexpr Duration sandbox_recheck = 30s;
constexpr Duration trim_interval = 10s;
constexpr unsigned shutdown_seconds = 4;

// Each active workspace and connection takes a few file descriptors.
void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

// All that matters is already durable, so a lookup or child that lingers need not be waited for.
void limit_shutdown() {
  std::signal(SIGALRM, [](int) { _exit(0); });
  alarm(shutdown_seconds);
}

class Daemon {
 public:
  Daemon(os::Loop& loop, const Config& config, Store& store)
      : loop_{loop},
        config_{config},
        hand_{keep_hand(machine_options(config, config.state_dir).hand, config.state_dir)},
        clock_{loop},
        adapters_{loop, config, watched_machine_options()},
        engine_{Engine::start(store, adapters_.ports(clock_), config.settings)},
        reader_{loop, store_file(config.state_dir)},
        changes_{loop, store},
        context_{.config = config,
                 .settings = config.settings,
                 .loop = loop,
                 .engine = *engine_,
                 .machine = adapters_.machine(),
                 .store = store,
                 .reader = reader_,
                 .changes = changes_,
                 .reload = [this] { return reload(); }},
        takeovers_{{loop, store, *engine_, adapters_.machine(), context_.settings}},
        refresher_{loop, adapters_, *engine_},
        socket_path_{config.state_dir},
        sandbox_timer_{loop},
        trim_timer_{loop} {}

  Result<> run(StateLock& lock) {
    if (auto listening = listen(); !listening) return listening;
    if (auto started = adapters_.start(*engine_); !started) return started;
    takeovers_.resume();
    refresher_.wake();
    for (const ActiveForge& forge : adapters_.forges()) check_sign_in(forge);
    check_sandbox();
    trim_heap();
    loop_.on_signal(SIGHUP, [this] { std::ignore = reload(); });
    // An empty delivery ends after the engine's first commit, which replaces the last run's status.
    engine_->receive({}, [this, &lock](const Result<Tally>& committed) {
      const auto recorded =
          committed ? record_own_store(config_.state_dir, context_.store) : Result<>{};
      if (!recorded) log::warning("{}", recorded.error().message());
      lock.announce();
      sd_notify(/*unset_environment=*/0, "READY=1");
    });
    log::info("Started as process {} in {}", getpid(), config_.state_dir.string());
    os::run_logging_faults(loop_);
    return outcome_;
  }

 private:
  machine::Options own_machine_options() const {
    auto options = machine_options(config_, config_.state_dir);
    options.hand = hand_;
    return options;
  }

  machine::Options watched_machine_options() {
    auto options = own_machine_options();
    options.on_refusal = [this](const std::string& repository, const std::string& host) {
      refused_hosts_.add(*engine_, repository, host);
    };
    options.on_progress = [this](TicketId ticket, const std::string& progress) {
      engine_->show_setup(ticket, progress);
    };
    options.on_built = [this] { refresher_.wake(); };
    options.fetch_mirror = [this](const Workspace& workspace, const Done<>& done) {
      const auto ticket = reading_safely(
          [&]() -> Result<Ticket> { return context_.store.get<Ticket>(workspace.ticket); });
      if (!ticket) return done(std::unexpected{ticket.error()});
      CheckoutRequest request{
          ticket->repository, ticket->subject, {workspace.commit, workspace.trusted_commit}};
      for (const RecentWorkspace& recent : engine_->recent_workspaces()) {
        if (recent.request.repository == request.repository)
          request.readable = recent.request.readable;
      }
      adapters_.forge_of(ticket->repository).checkout(request, discarding(done));
    };
    return options;
  }

  Result<> listen_on(const std::string& address, std::size_t max_body,
                     os::HttpServer::Handler handler) {
    auto server = os::HttpServer::listen(loop_, address, max_body, std::move(handler));
    if (!server) return std::unexpected{server.error()};
    servers_.push_back(std::move(*server));
    return {};
  }

  void serve_control(const os::ServerRequest& request, os::HttpServer::Respond respond) {
    if (takeovers_.serve(request)) return;
    serve_operation(context_, Transport::socket, request, std::move(respond));
  }

  Result<> listen() {
    auto control = listen_on("unix:" + socket_path_.str(), max_request_bytes,
                             std::bind_front(&Daemon::serve_control, this));
    if (!control || config_.http_listen.empty()) return control;
    // For scripts, which may come before anybody has asked for a link.
    if (const auto token = web::Token::read_or_create(config_.state_dir); !token) {
      log::warning("Nobody can sign in to the dashboard. {}", token.error().message());
    }
    return listen_on(config_.http_listen, web::max_body_bytes,
                     std::bind_front(web::serve, std::ref(context_)));
  }

  // Does not hold up the start. A refused credential stops the daemon; an outage does not.
  void check_sign_in(const ActiveForge& forge) {
    forge.source->sign_in([this, title = forge.config.title](const Result<std::string>& login) {
      if (login) return log::info("Signed in to {} as {}", title, *login);
      if (login.error().kind != ErrorKind::needs_operator) return;
      outcome_ = std::unexpected{login.error()};
      loop_.stop();
    });
  }

  // The allocator would otherwise keep the peak of the busiest minute for good.
  void trim_heap() {
    malloc_trim(0);
    trim_timer_.start(trim_interval, [this] { trim_heap(); });
  }

  void check_sandbox() {
    if (!works_locally(context_.settings)) return engine_->set_problem("sandbox", std::nullopt);
    machine::check_sandbox(loop_, own_machine_options(), [this](Result<> works) {
      engine_->set_problem("sandbox", works ? std::nullopt : std::optional{works.error()});
      if (!works) sandbox_timer_.start(sandbox_recheck, [this] { check_sandbox(); });
    });
  }

  Result<std::string> reload() {
    auto said = apply_edited_config();
    if (said) {
      log::info("{}", *said);
    } else {
      said.error().cause = "Kept the old config. " + said.error().cause;
    }
    engine_->set_problem("config", said ? std::nullopt : std::optional{said.error()});
    return said;
  }

  Result<std::string> apply_edited_config() {
    auto edited = load_config(config_.file);
    if (!edited) return std::unexpected{edited.error()};
    if (auto usable = check_reloadable(config_, *edited); !usable) {
      return std::unexpected{usable.error()};
    }
    // The models stay as they were until a restart, and so must what is known of them.
    edited->settings.router_model = config_.settings.router_model;
    edited->settings.worker_model = config_.settings.worker_model;
    edited->settings.reviewer_model = config_.settings.reviewer_model;
    edited->settings.named_models = config_.settings.named_models;
    engine_->reconfigure(edited->settings);
    context_.settings = edited->settings;
    refused_hosts_.clear_all(*engine_);
    check_sandbox();
    const auto waiting = keys_needing_restart(config_, *edited);
    if (waiting.empty()) return "Reloaded.";
    return fmt::format("Reloaded. These changes need a restart: {}.", join(waiting, ", "));
  }

  os::Loop& loop_;
  const Config& config_;  // As it was at the start.
  const std::filesystem::path hand_;
  LoopClock clock_;
  RefusedHosts refused_hosts_;
  Adapters adapters_;
  std::unique_ptr<Engine> engine_;
  StoreReader reader_;
  ChangeNotifier changes_;
  DaemonContext context_;
  Takeovers takeovers_;
  SnapshotRefresher refresher_;
  SocketPath socket_path_;
  std::vector<std::unique_ptr<os::HttpServer>> servers_;
  os::Timer sandbox_timer_;
  os::Timer trim_timer_;
  Result<> outcome_;
};

}  // namespace

Result<> run_daemon(const Config& config) {
  if (auto prepared = prepare_state_dir(config.state_dir); !prepared) return prepared;
  auto lock = StateLock::take(config.state_dir);
  if (!lock) return std::unexpected{lock.error()};
  const auto process_lock = ProcessLock::take(daemon_lock_file(config.state_dir));
  if (!process_lock) return std::unexpected{process_lock.error()};
  log::open(log_file(config.state_dir, "superagent"), config.log_level);
  raise_descriptor_limit();

  // Declared ahead of the loop, whose unfinished tasks may still refer to it.
  Result<std::unique_ptr<Store>> store;
  os::Loop loop;
  for (const int signal : {SIGTERM, SIGINT}) {
    loop.on_signal(signal, [&] {
      log::info("Stopping");
      record_clean_stop(config.state_dir);
      limit_shutdown();
      loop.stop();
    });
  }
  store = open_own_store(config.state_dir);
  if (!store) return std::unexpected{store.error()};
  return Daemon{loop, config, **store}.run(*lock);
}

}  // namespace superagent::app
