#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "connection.hpp"
#include "diagnosis.hpp"
#include "rig.hpp"
#include "superagent/adapters/machine/images.hpp"
#include "superagent/wire/messages.hpp"
#include "support/network.hpp"

namespace superagent::machine {
namespace {

namespace fs = std::filesystem;
using testing::await;
using testing::ManualServer;
using testing::run_until;
using testing::ScopedVariable;
using testing::write_file;

// Each holds with the host's /usr, and with an image as the root.
class Isolation : public Rig, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "host") return;
    if (!check_image_programs(/*builds=*/false)) GTEST_SKIP() << "This needs skopeo and umoci.";
    // Its files would give the sandbox's user all rights, if they were not read-only.
    host(R"(cd ..; mkdir -p root/etc root/usr/bin; cp /etc/passwd root/etc
      for program in /usr/bin/setsid /usr/bin/sleep /usr/bin/unshare; do
        cp -L --parents $program $(ldd $program | grep -o '/[^ ]*') root
      done
      chmod -R a+rwX root; umoci init --layout layout; umoci new --image layout:test
      umoci insert --rootless --image layout:test root /)");
    workspace.recipe.image = "oci:" + (directory / "layout").string() + ":test";
  }
};

INSTANTIATE_TEST_SUITE_P(Roots, Isolation, ::testing::Values("host", "image"),
                         [](const auto& each) { return each.param; });

TEST_P(Isolation, OnlyAnImageHidesTheHostsUsr) {
  EXPECT_EQ(run("[ -e /usr/bin/git ]").exit_code, GetParam() == "host" ? 0 : 1);
}

TEST_P(Isolation, JobSeesNoSecretNoStateAndNoOtherWorkspace) {
  const ScopedVariable key{"MODEL_KEY", "sk-in-the-daemon"};
  const ScopedVariable home{"HOME", directory / "home"};
  write_file(directory / "home/hosts.yml", "token");
  output_of("touch from-one ~/from-one /tmp/from-one");
  use_ticket(2);
  EXPECT_THAT(run("env; cat /proc/*/environ /proc/*/cmdline").output, Not(HasSubstr("sk-in-the")));
  EXPECT_EQ(output_of("ls -A /home ~ /tmp | grep -v : | grep .; ls"), "sandbox\nfile\n");
  for (const auto& path : {state, directory / "home", fs::path{"/root"}, fs::path{"/etc/shadow"}}) {
    EXPECT_THAT(run("ls " + path.string()).output, HasSubstr("No such file")) << path;
  }
}

TEST_P(Isolation, JobHasNoPrivilegeInsideOrOutside) {
  EXPECT_EQ(output_of("id -un; grep -E 'CapEff|CapBnd|NoNewPrivs' /proc/self/status; touch mine; "
                      "for p in / /usr /etc /etc/passwd /dev /proc/sys/kernel/core_pattern; do "
                      "[ ! -w $p ] || echo $p; done"),
            "sandbox\nCapEff:\t0000000000000000\nCapBnd:\t0000000000000000\nNoNewPrivs:\t1\n");
  struct stat status{};
  ASSERT_EQ(::stat((options.directory / "workspaces/tk1/tree/mine").c_str(), &status), 0);
  EXPECT_NE(status.st_uid, 0);
}

TEST_P(Isolation, JobCannotReachTheLinkToTheDaemon) {
  EXPECT_EQ(output_of("ls /proc/$$/fd; true"), "0\n1\n2\n");
  for (const char* path : {"/proc/1/fd/1", "/proc/1/mem", "/proc/$PPID/fd/3"}) {
    EXPECT_THAT(run(std::string{": <"} + path).output, HasSubstr("Permission denied")) << path;
  }
}

TEST_P(Isolation, AllDiesWithAKilledDaemon) {
  const auto marker = "sleeper-" + random_hex(12);
  const pid_t daemon = ::fork();
  if (daemon == 0) {
    os::Loop own_loop;
    const auto proxy = proxy::make_proxy(own_loop, {});
    const auto own = make_machine(own_loop, *proxy, options);
    own->run(workspace, job("exec setsid bash -c 'exec -a " + marker + " sleep 999'"), [](auto) {});
    own_loop.run();
    ::_exit(1);
  }
  run_until(loop, [&] { return count_processes(marker + '\0') > 0; });
  ::kill(daemon, SIGKILL);
  ::waitpid(daemon, nullptr, 0);
  run_until(loop, [&] { return count_processes(marker) == 0; });
}

TEST_P(Isolation, MountsAreReadOnlyAndShowNothingBesideThem) {
  const auto tools = directory / "private/tools";
  write_file(tools / "hello", "#!/bin/sh\necho hello\n");
  write_file(directory / "private/credentials", "secret");
  host("cd ../private; chmod 755 tools tools/hello; chmod 700 .");
  workspace.recipe.mounts = {tools.string() + "/"};
  workspace.recipe.env = {{"PATH", tools.string() + ":${PATH}"}, {"KEPT", "$5 ${X} $HOME/$"}};
  for (int opening = 0; opening < 2; ++opening) {
    EXPECT_EQ(output_of("hello; echo \"$KEPT\"; cd " + tools.string() + "; ls ..; [ ! -w . ]"),
              "hello\n$5 ${X} /home/sandbox/$\ntools\n");
    close();
  }
}

TEST_P(Isolation, NpmsSettingsBelowUsrAppearEmpty) {
  if (!std::filesystem::exists("/usr/etc/npmrc") &&
      !std::filesystem::exists("/usr/local/etc/npmrc"))
    GTEST_SKIP() << "This machine has no npmrc below /usr.";
  EXPECT_EQ(output_of("cat /usr/{,local/}etc/npmrc 2>/dev/null | wc -c"), "0\n");
}

TEST_P(Isolation, LinkLeftAtAMountPointIsNotFollowed) {
  if (directory.path().parent_path() != "/tmp") GTEST_SKIP() << "TMPDIR is not /tmp.";
  output_of("ln -s /workspace " + directory.path().string());
  close();
  workspace.recipe.mounts = {directory / "clone"};
  EXPECT_EQ(output_of("ls"), "file\n");
}

TEST_P(Isolation, BadMountsAreNamed) {
  workspace.recipe.mounts = {directory / "missing"};
  EXPECT_THAT(verdict(open()),
              AllOf(StartsWith("needs_operator"), HasSubstr("missing"), HasSubstr("`mounts`")));
  workspace.recipe.mounts = {directory.path()};
  EXPECT_THAT(verdict(open()), AllOf(StartsWith("needs_operator"), HasSubstr("would expose")));
}

TEST_P(Isolation, OperatorsCertificatesAreVisible) {
  host("echo certificate >../ca.pem");
  const ScopedVariable file{"SSL_CERT_FILE", directory / "ca.pem"};
  const ScopedVariable node{"NODE_EXTRA_CA_CERTS", directory / "ca.pem"};
  EXPECT_EQ(output_of("cat $SSL_CERT_FILE $NODE_EXTRA_CA_CERTS"), "certificate\ncertificate\n");
}

TEST_P(Isolation, EveryFolderOfCertificatesIsVisible) {
  host("cd ..; mkdir a b; echo first >a/ca; echo second >b/ca");
  const ScopedVariable folders{"SSL_CERT_DIR",
                               (directory / "a:").string() + (directory / "b").string()};
  EXPECT_EQ(output_of("IFS=:; for each in $SSL_CERT_DIR; do cat $each/ca; done"),
            "first\nsecond\n");
}

TEST_P(Isolation, JobCannotMakeAUserNamespace) {
  EXPECT_THAT(run("unshare --user true").output, HasSubstr("unshare failed"));
}

class Network : public Rig {
 protected:
  // Gives the request's head.
  std::string answer(const std::string& body) {
    const auto client = server.accept();
    const auto request = testing::read_until(loop, *client, "\r\n\r\n");
    client->write("HTTP/1.1 200 OK\r\nContent-Length: " + std::to_string(body.size()) +
                      "\r\nConnection: close\r\n\r\n" + body,
                  {});
    client->finish();
    return request;
  }

  ManualServer server{loop};
  const std::string url = " http://" + server.address() + "/package";
};

TEST_F(Network, IsAbsentByDefault) {
  EXPECT_EQ(output_of("env | grep -i proxy || true"), "");
  EXPECT_NE(run("curl -sS" + url).exit_code, 0);
  EXPECT_EQ(server.connections(), 0);
}

TEST_F(Network, ListedLoopbackServerIsReachedDirectlyAndByProxy) {
  workspace.recipe.network = {server.address()};
  for (const std::string transport : {"", " --noproxy ''", " --noproxy '' --proxytunnel"}) {
    const auto pending = start(job("curl -sS" + transport + url + " | wc -c"));
    answer(std::string(5'000'000, 'x'));
    EXPECT_EQ(finish(pending).output, "5000000\n") << transport;
  }
}

TEST_F(Network, UploadAndHalfCloseArriveWhole) {
  workspace.recipe.network = {server.address()};
  const auto pending =
      start(job("head -c 3000000 /dev/zero >/dev/tcp/127.0.0.1/" + std::to_string(server.port())));
  EXPECT_EQ(testing::read_until(loop, *server.accept()).size(), 3'000'000);
  EXPECT_EQ(finish(pending).exit_code, 0);
}

TEST_F(Network, MoreConnectionsThanTheCapAreServedInTurn) {
  workspace.recipe.network = {server.address()};
  const auto pending = start(
      job("for i in $(seq 150); do exec {fd}<>/dev/tcp/127.0.0.1/" + std::to_string(server.port()) +
          "; all+=\" $fd\"; done; for fd in $all; do read -u $fd; exec {fd}<&-; done; true"));
  for (int index = 0; index < 150; ++index) server.accept()->close();
  EXPECT_EQ(finish(pending).exit_code, 0);
}

TEST_F(Network, RefusalNamesTheHostToWorkerAndOperator) {
  std::vector<std::string> told;
  options.on_refusal = [&](auto repository, auto host) { told.push_back(repository + " " + host); };
  const ManualServer listed{loop};
  workspace.recipe.network = {listed.address()};
  const auto outcome = run("curl -fsS --noproxy ''" + url);
  EXPECT_NE(outcome.exit_code, 0);
  EXPECT_THAT(outcome.refused_hosts, ElementsAre(server.address()));
  EXPECT_THAT(told, ElementsAre("acme/widgets " + server.address()));
  EXPECT_THAT(run("true").refused_hosts, ElementsAre());
  EXPECT_EQ(server.connections(), 0);
}

TEST_F(Network, UnlistedLoopbackServerIsNamedThoughClientsPassTheProxyBy) {
  for (const auto& network : {std::vector<std::string>{}, {"registry.invalid"}}) {
    workspace.recipe.network = network;
    EXPECT_THAT(run("curl -sS" + url).refused_hosts, ElementsAre(server.address()));
    EXPECT_THAT(run("true").refused_hosts, ElementsAre());
  }
  EXPECT_EQ(server.connections(), 0);
  workspace.recipe.prepare = "curl -sS" + url;
  use_ticket(2);
  EXPECT_THAT(verdict(open()), HasSubstr("refused " + server.address()));
}

TEST_F(Network, WaitingForTheSandboxsOwnServerIsNoRefusal) {
  workspace.recipe.network = {"registry.invalid"};
  const int unused_port = ManualServer{loop}.port();
  const auto outcome =
      run("curl -s 127.0.0.1:" + std::to_string(unused_port) + "; echo $?; curl -s" + url +
          "; echo $?; python3 -m http.server -b 127.0.0.1 " + std::to_string(server.port()) +
          " &>/dev/null & until curl -s " + server.address() + "/file; do sleep 0.05; done");
  EXPECT_EQ(outcome.output, "7\n7\none\n");
  EXPECT_THAT(outcome.refused_hosts, ElementsAre());
}

TEST_F(Network, WithoutAProxyTheNameThatWasLookedUpIsRefused) {
  const auto outcome = run("curl -sS https://registry.invalid/package");
  EXPECT_THAT(outcome.output, HasSubstr("Could not resolve"));
  EXPECT_THAT(outcome.refused_hosts, ElementsAre("registry.invalid"));
}

TEST_F(Network, ChangedListHoldsFromTheNextCallAndEndsNoJob) {
  const auto neighbour = start_and_wait(job("echo started; until [ -e go ]; do sleep 0.05; done"));
  const std::string ways[] = {"curl -fsS", "curl -fsS --noproxy ''"};
  workspace.recipe.network = {server.address()};
  for (const auto& transport : ways) {
    const auto pending = start(job(transport + url));
    answer("served");
    EXPECT_EQ(finish(pending).output, "served") << transport;
  }
  workspace.recipe.network = {"registry.invalid"};
  for (const auto& transport : ways) {
    EXPECT_THAT(run(transport + url).refused_hosts, ElementsAre(server.address())) << transport;
  }
  output_of("touch go");
  EXPECT_EQ(finish(neighbour).exit_code, 0);
}

TEST_F(Network, ListedIpv6LoopbackServerIsReached) {
  const auto six = os::Listener::open(loop, "[::1]:0", [](const os::StreamPtr& client) {
    client->write("served", [client](auto) { client->close(); });
  });
  if (!six) GTEST_SKIP() << "This machine has no IPv6.";
  const auto port = std::to_string((*six)->port());
  workspace.recipe.network = {"[::1]:" + port};
  EXPECT_EQ(output_of("cat </dev/tcp/::1/" + port), "served");
}

// `server` never answers and never closes.
TEST_F(Network, AbandonedConnectionsEndAndMakeRoom) {
  workspace.recipe.network = {server.address()};
  const auto descriptors = [] {
    return std::distance(fs::directory_iterator{"/proc/self/fd"}, {});
  };
  const auto direct = "/dev/tcp/127.0.0.1/" + std::to_string(server.port());
  output_of("true");
  const auto before = descriptors();
  output_of("proxy=/dev/tcp/127.0.0.1/${http_proxy##*:}; for i in $(seq 43); do : >" + direct +
            "; printf 'GET" + url +
            " HTTP/1.1\\r\\n\\r\\n' >$proxy; exec 3<>$proxy; printf 'CONNECT " + server.address() +
            " HTTP/1.1\\r\\n\\r\\n' >&3; read -u 3; read -u 3; exec 3<&-; done");
  run_until(loop, [&] { return server.connections() == 129 && descriptors() <= before + 129; });
}

TEST_F(Network, RequestEndsWithItsSandbox) {
  workspace.recipe.network = {server.address()};
  start(job("curl --noproxy ''" + url));
  const auto peer = server.accept();
  testing::read_until(loop, *peer, "\r\n\r\n");
  close();
  EXPECT_EQ(testing::read_until(loop, *peer), "");
}

TEST_F(Network, CredentialIsAddedOutsideTheSandbox) {
  credentials["my-api"] = {.upstream = "http://" + server.address(), .secret = "hunter2-token"};
  workspace.recipe.credentials = {"my-api"};
  workspace.recipe.env = {{"API", "${SUPERAGENT_CREDENTIAL_MY_API_URL}/v1"}};
  const auto pending = start(job("curl -sS $API/items; env"));
  EXPECT_THAT(answer("items\n"),
              AllOf(StartsWith("GET /v1/items"), HasSubstr("Bearer hunter2-token")));
  EXPECT_THAT(finish(pending).output, AllOf(StartsWith("items\n"), Not(HasSubstr("hunter2"))));
}

// Notes what each connection would have been allowed, and hangs up.
class RecordingProxy final : public proxy::Proxy {
 public:
  void serve(os::StreamPtr client, proxy::Access access) override {
    any_public_host.push_back(access.any_public_host);
    client->close();
  }
  void serve_credential(os::StreamPtr client, const std::string&) override { client->close(); }

  std::vector<bool> any_public_host;
};

TEST_F(Network, OnlyPrepareOnTheTrustedCommitMayReachAnyPublicHost) {
  RecordingProxy recorder;
  const auto recorded = make_machine(loop, recorder, options);
  const std::string knock = "cat </dev/tcp/127.0.0.1/${http_proxy##*:}";
  workspace.recipe = {.prepare = "cat file; " + knock, .network = {"registry.example"}};
  workspace.commit = push("echo stranger >file");
  await<JobOutcome>(loop, [&](auto done) { recorded->run(workspace, job(knock), done); }).value();
  EXPECT_THAT(recorder.any_public_host, ElementsAre(true, false, false));
}

class Start : public Rig {
 protected:
  std::string check() {
    return verdict(await<void>(loop, [&](auto done) { check_sandbox(loop, options, done); }));
  }

  // A stand-in for a faulty hand, which sends `frames` whatever it is told.
  void use_hand_that_sends(std::initializer_list<wire::Frame> frames) {
    std::string bytes;
    for (const auto& frame : frames) wire::append_frame(bytes, frame);
    write_file(directory / "frames", bytes);
    options.hand = directory / "hand";
    write_file(options.hand,
               "#!/bin/sh\ncat " + (directory / "frames").string() + "; exec cat >/dev/null\n");
    fs::permissions(options.hand, fs::perms::owner_all);
    restart();
  }
};

TEST_F(Start, CheckPassesHere) { EXPECT_EQ(check(), "ok"); }

TEST_F(Start, WithoutBubblewrapNothingRuns) {
  const ScopedVariable path{"PATH", directory.path()};
  const auto explained = AllOf(StartsWith("needs_operator"), HasSubstr("Install bubblewrap"));
  EXPECT_THAT(check(), explained);
  EXPECT_THAT(verdict(open()), explained);
}

TEST_F(Start, MissingHandIsNamed) {
  options.hand = directory / "no-hand";
  EXPECT_THAT(check(), AllOf(StartsWith("needs_operator"), HasSubstr("no-hand")));
}

TEST(Diagnosis, RecognisesAppArmorsBlock) {
  for (const char* errors : {"bwrap: setting up uid map: Permission denied\n",
                             "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted\n"}) {
    EXPECT_THAT(explain_failed_start(errors, true).remedy, HasSubstr("apparmor/superagent-bwrap"));
    EXPECT_THAT(explain_failed_start(errors, false).remedy, HasSubstr("Allow user namespaces"));
  }
}

TEST_F(Start, HandOfAnotherVersionIsRefused) {
  use_hand_that_sends({{wire::Kind::hello, 0, "superagent-hand 0"}});
  EXPECT_THAT(check(), AllOf(StartsWith("needs_operator"), HasSubstr("another version")));
}

TEST_F(Start, HandThatSendsNonsenseIsDropped) {
  const std::string oversized(wire::max_data + 1, 'x');
  const auto no_such_listener = wire::encode(99);
  for (const wire::Frame nonsense : {wire::Frame{wire::Kind::data, 999, "x"},
                                     {wire::Kind::data, 3, oversized},
                                     {wire::Kind::data, 2, "x"},
                                     {wire::Kind::accepted, 2, no_such_listener},
                                     {wire::Kind::ended, 3, "x"},
                                     {static_cast<wire::Kind>(200), 0, ""}}) {
    use_hand_that_sends({{wire::Kind::hello, 0, wire::version}, {wire::Kind::ready}, nonsense});
    EXPECT_THAT(verdict(open()), AllOf(StartsWith("uncertain"), HasSubstr("broke the protocol")));
  }
}

TEST(Connection, TakesNoMoreThanItsWindowAndNoUnearnedCredit) {
  os::Loop loop;
  const auto connection = std::make_shared<Connection>(loop, [](wire::Kind, std::string_view) {});
  EXPECT_TRUE(connection->receive({wire::Kind::data, 2, std::string(wire::window, 'x')}));
  EXPECT_FALSE(connection->receive({wire::Kind::data, 2, "x"}));
  EXPECT_FALSE(connection->receive({wire::Kind::credit, 2, wire::encode(1)}));
}

TEST_F(Start, LostHandIsUncertainAndTheNextCallStartsAnother) {
  // The wrapper notes the id that the hand, and then bubblewrap, will have.
  const auto real = std::exchange(options.hand, directory / "hand");
  write_file(options.hand, "#!/bin/sh\necho $$ >" + (directory / "id").string() + "; exec " +
                               real.string() + " \"$@\"");
  fs::permissions(options.hand, fs::perms::owner_all);
  const auto pending = start_and_wait(job("touch kept; echo started; sleep 999"));
  ::kill(std::stoi(testing::read_file(directory / "id")), SIGKILL);
  run_until(loop, [&] { return pending->has_value(); });
  EXPECT_THAT(verdict(**pending), StartsWith("uncertain"));
  EXPECT_EQ(output_of("ls"), "file\nkept\n");
}

}  // namespace
}  // namespace superagent::machine
