#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>

#include "superagent/base/error.hpp"
#include "superagent/store/records.hpp"

namespace superagent {

class Database;

// The disk is full or failing, or the file is locked. The transaction is lost and no event is to
// blame. Any other exception from the store is a bug.
struct StorageFailure : std::runtime_error {
  explicit StorageFailure(const std::string& cause, bool corrupt = false)
      : std::runtime_error{cause}, corrupt{corrupt} {}
  bool corrupt;  // The file itself is damaged.
};

// For any exception from the store. `failed` completes "The store cannot be …".
Error describe_store_fault(const std::exception& fault, std::string_view failed);

enum class Searchable { trigger, job, thread, report, ticket, memory, schedule };
enum class SpendBy { day, repository, requester };

struct Match {
  Searchable kind = Searchable::trigger;
  std::int64_t id = 0;
  double score = 0;  // The higher, the better. Only those of one query compare.
};

// All the SQL. Lists are oldest first unless their name or comment says otherwise.
class Store {
 public:
  // Creates or migrates the file. One from a newer version is refused untouched.
  // The caller holds the state directory's lock.
  static Result<std::unique_ptr<Store>> open(const std::filesystem::path& file);
  // Works beside a running daemon. A missing file reads as an empty store.
  static Result<std::unique_ptr<Store>> open_read_only(const std::filesystem::path& file);
  ~Store();

  // A consistent copy, also while the daemon runs.
  Result<> backup(const std::filesystem::path& file);

  // Reads every page.
  Result<> check_integrity();

  // Keeps all of `work` or, if it throws, none. The outermost call commits; inner ones are
  // savepoints.
  void atomically(const std::function<void()>& work);

  // Any record that has an id.
  template <class Record>
  std::optional<Record> find(decltype(Record::id) id);
  template <class Record>
  Record get(decltype(Record::id) id);
  // Gives it an id if it has none.
  template <class Record>
  void insert(Record& record);
  template <class Record>
  void update(const Record& record);
  template <class Record>
  void erase(decltype(Record::id) id);

  // Small named values: cursors and switches.
  std::optional<std::string> fact(const std::string& key);
  void set_fact(const std::string& key, const std::string& value,
                std::optional<Time> lapses_at = {});
  // Gives how many went.
  int erase_lapsed_facts(Time now, int limit);
  void erase_facts(const std::string& prefix);

  void put_repository(const RepositoryRecord& repository);
  std::optional<RepositoryRecord> repository(const std::string& name);
  std::vector<RepositoryRecord> repositories();

  void put_problem(const Problem& problem);
  void erase_problem(const std::string& part);
  std::vector<Problem> problems();

  // Threads and triggers.
  std::optional<ThreadRecord> thread_by_key(const std::string& source, const std::string& key);
  std::vector<ThreadRecord> threads_named(const std::string& key_or_url);
  bool has_trigger(const std::string& source, const std::string& key);
  std::vector<TriggerRecord> triggers_by_key(const std::string& key);
  // The last `limit` below `before`, if given. Leaves out edits.
  std::vector<TriggerRecord> latest_triggers(ThreadId thread, int limit, TriggerId before = {});
  std::vector<TriggerRecord> latest_observed(int limit);
  std::vector<TriggerRecord> undecided_triggers(ThreadId thread);
  std::vector<Sighting> sightings(ThreadId thread, const std::string& item);
  std::int64_t count_triggers();
  std::int64_t count_undecided_triggers();
  std::vector<PostRecord> posts_in(ThreadId thread);

  // Tickets.
  std::vector<Ticket> tickets();
  std::vector<Ticket> tickets_from(TriggerId origin);
  std::vector<Ticket> tickets_in(TicketState state);
  // Newest first, within that those that wait for a person, then working, queued and in review.
  std::vector<Ticket> open_tickets(int limit);
  // The next in line of each repository and machine, the most urgent first.
  std::vector<Ticket> queue_heads();
  // Of the last thousand, the newest for each repository and machine.
  std::vector<Ticket> newest_tickets_by_place();
  std::int64_t count_working_tickets(const std::string& machine);
  std::optional<Ticket> working_silent_ticket(const std::string& machine);  // The newest.
  std::int64_t count_tickets(TicketState state);
  std::int64_t count_speculative_tickets(Time since);
  bool has_ticket_named(const std::string& repository, const std::string& name);
  // An ended subscription still says that the ticket was given the thread.
  void set_subscription(TicketId ticket, ThreadId thread, bool active);
  std::vector<Ticket> subscribers(ThreadId thread);  // Open tickets only.
  std::vector<Ticket> latest_tickets_of(ThreadId thread, int limit);
  std::vector<ThreadRecord> threads_of(TicketId ticket);
  std::vector<TakeoverRecord> takeovers();
  // Everyone but its requester whose words the worker was given as the team's.
  void add_director(TicketId ticket, const Account& account);
  std::vector<Account> directors_of(TicketId ticket);
  void erase_directors(TicketId ticket);
  // The repository's, as of the ticket's trusted commit, in the order in which they were added.
  void add_instructions(TicketId ticket, const InstructionFile& file);
  std::vector<InstructionFile> instructions_of(TicketId ticket);
  // Commits that came out of a ticket's workspace, and that nobody had pushed before.
  void add_own_commit(TicketId ticket, const std::string& commit);
  // Those of all tickets that have this branch.
  std::vector<std::string> own_commits(const std::string& repository, const std::string& branch);
  // What is said or done only once. Adding says whether the topic is new.
  bool add_topic(TicketId ticket, const std::string& topic);
  bool has_topic(TicketId ticket, const std::string& topic);
  // All of the ticket's, unless one is named.
  void erase_topics(TicketId ticket, const std::optional<std::string>& topic = {});
  std::vector<PullRecord> pulls_of(TicketId ticket);
  std::vector<PullRecord> pulls_at(ThreadId thread);
  std::vector<PullRecord> followed_pulls();
  std::vector<Job> running_jobs(TicketId ticket);
  std::int64_t count_running_jobs();
  std::vector<Job> latest_jobs(TicketId ticket, int limit);
  std::vector<Report> latest_reports(TicketId ticket, int limit);
  bool has_unrelayed_report(ThreadId thread);

  // Sessions.
  std::optional<Session> router_of(const std::string& audience);
  std::vector<Session> routers();

  std::vector<Message> history(SessionId session, MessageId first);
  std::vector<MessageRecord> messages_between(SessionId session, MessageId first, MessageId end);
  std::vector<MessageRecord> latest_messages(SessionId session, int limit, MessageId before = {});
  bool has_call_id(SessionId session, const std::string& call_id);
  // Overheard ones come last.
  std::vector<Input> inputs(SessionId session, InputState state, int limit = -1);
  // The reports and requests of whose delay nobody has been told.
  std::vector<Input> unexcused_inputs(SessionId session);
  std::vector<Input> inputs_of(TriggerId trigger);
  std::vector<Input> inputs_of(ReportId report);
  bool has_waking_input(SessionId session);
  void erase_settled_inputs(SessionId session);
  // Drops all but the newest `keep` of the unread notices that wake nobody.
  void trim_notices(SessionId session, int keep);

  std::vector<Memory> memories();
  std::vector<Memory> memories_in(const std::string& scope);
  std::vector<Schedule> schedules();

  // Effects.
  std::vector<EffectRecord> effects_in(EffectState state, int limit = -1);
  std::vector<EffectRecord> effects_of(TicketId ticket);
  std::vector<EffectRecord> due_effects(Time now, int limit);
  std::vector<EffectRecord> failing_effects(int limit);
  std::optional<EffectRecord> first_in_lane(const std::string& lane);  // That is not dead.
  std::optional<Time> next_effect_time();
  std::int64_t count_pending_effects();  // Alarms are not work, so they do not count.
  std::int64_t count_dead_effects();

  // Spend. A day is "2027-01-02"; a month, "2027-01", stands for all its days.
  // `model` is given for a worker's own requests.
  void add_spend(const std::string& day, const Ticket& ticket, const Spend& spend,
                 const std::string& model = {});
  Spend spend_in(const std::string& day_or_month);
  Spend spend_of(TicketId ticket);
  std::map<std::string, Spend> spend_by(SpendBy key, const std::string& month);

  // Retention.
  std::vector<Ticket> ended_tickets(int tidied, Time ended_before, int limit);
  // In order of arrival, from `after` on.
  std::vector<TriggerRecord> triggers_after(TriggerId after, int limit);
  void erase_transcript(SessionId session);
  // Of those that compaction has put out of view. Gives how many went.
  int erase_old_messages(const Session& session, Time before, int limit);

  // Full-text search. An entry is removed by giving the very text that it was made from.
  void unindex(Searchable kind, std::int64_t id, std::string_view text);
  void index(Searchable kind, std::int64_t id, std::string_view text);
  // The newest `limit` that hold every word of `query`, or with `any_word`, as many for each word.
  // Newest first.
  std::vector<Match> search(Searchable kind, std::string_view query, bool any_word, int limit);
  std::vector<TicketId> tickets_named(const std::string& name);  // Newest first.
  std::vector<TriggerRecord> triggers_at(ThreadId thread, const std::string& url);

 private:
  friend class Overview;  // Holds the queries that only operators need.

  explicit Store(std::unique_ptr<Database> database);
  void write_index();

  std::unique_ptr<Database> database_;
  int depth_ = 0;
  // FTS5 writes a segment at each savepoint, so entries wait here for the commit.
  std::vector<std::pair<std::int64_t, std::string>> unindexed_;
};

}  // namespace superagent
