#include "masker.hpp"
#include "route.hpp"
#include "superagent/os/address.hpp"
#include "support/property.hpp"

namespace superagent::proxy {
namespace {

TEST(Address, OnlyTheOpenInternetIsPublic) {
  for (const char* address : {"0.0.0.0",
                              "127.0.0.1",
                              "10.1.2.3",
                              "172.16.0.0",
                              "172.31.255.255",
                              "192.168.0.1",
                              "169.254.1.1",
                              "100.64.0.0",
                              "100.127.255.255",
                              "224.0.0.1",
                              "255.255.255.255",
                              "::",
                              "::1",
                              "fe80::1",
                              "fe80::1%eth0",
                              "fd00::1",
                              "ff02::1",
                              "::ffff:127.0.0.1",
                              "::ffff:a00:1",
                              "::127.0.0.1",
                              "64:ff9b::a00:1",
                              "64:ff9b:1::1",
                              "2002:c0a8:1::",
                              "2001::1",
                              "name",
                              ""}) {
    EXPECT_FALSE(os::is_public_address(address)) << address;
  }
  for (const char* address : {"11.0.0.0", "172.15.255.255", "172.32.0.0", "100.128.0.0", "2600::1",
                              "::ffff:11.0.0.1", "64:ff9b::b00:1", "2002:b00:1::"}) {
    EXPECT_TRUE(os::is_public_address(address)) << address;
  }
}

TEST(Hosts, ThatOnlyAModelHasNamedMustBePublic) {
  const Access access{.hosts = {"ours.test", "theirs.test"},
                      .vouched_hosts = std::vector<std::string>{"ours.test", "unlisted.test"}};
  EXPECT_EQ(permission_for(access, {"ours.test", 443}), Permission::listed);
  EXPECT_EQ(permission_for(access, {"theirs.test", 443}), Permission::if_public);
  EXPECT_EQ(permission_for(access, {"unlisted.test", 443}), Permission::none);
}

TEST(Hosts, EntriesCoverTheirHostsAndPorts) {
  const Access access{{" Example.COM ", "*.cdn.test", "db.test:5432", "[0:0::1]:81"}};
  using enum Permission;
  const std::pair<const char*, Permission> cases[] = {
      {"example.com:443", listed}, {"EXAMPLE.com.:80", listed},
      {"example.com:22", none},    {"www.example.com:443", none},
      {"example.com.x:443", none}, {"a.b.cdn.test:443", if_public},
      {"cdn.test:443", none},      {"xcdn.test:443", none},
      {"db.test:5432", listed},    {"10.0.0.1.cdn.test:80", if_public},
      {"db.test:443", none},       {"[::1]:81", listed}};
  for (const auto& [text, expected] : cases) {
    const auto host = parse_host(text);
    ASSERT_TRUE(host) << text;
    EXPECT_EQ(permission_for(access, *host), expected) << text;
    EXPECT_EQ(permission_for({{host->entry()}}, *host), listed) << text;
  }
}

TEST(Hosts, BadEntriesAreRefused) {
  for (const char* entry : {"", "*", "*.", "a.*.b", "https://a.test", "a.test/x", "a.test:", "a:0",
                            "a:65536", "a:4294967376", "u@a.test", "::1", "a b", "a..b", "a%2eb"}) {
    EXPECT_FALSE(check_host_entry(entry)) << entry;
  }
}

TEST(Hosts, AUrlsHostIsWhatFollowsItsLogin) {
  const Url url = parse_url("HTTP://allowed.test:p%40s+s@other.test?a[]=|").value();
  EXPECT_EQ(url.host.authority(), "other.test:80");
  EXPECT_EQ(url.login, "allowed.test:p@s+s");
  EXPECT_EQ(url.target, "/?a[]=|");
}

PROPERTY(Hosts, WhatParsesIsWrittenBackUnchanged, ()) {
  const auto host = parse_host(*rc::gen::scale(
      0.15, rc::gen::container<std::string>(rc::gen::elementOf(std::string{"aaB1110..::[]@%/"}))));
  if (!host) return;
  RC_ASSERT(parse_host(host->authority()).value().authority() == host->authority());
}

TEST(Hosts, NoProxyTakesDomainsAddressesAndNetworks) {
  const std::string list = ".corp.test, Intra.test:8080 10.0.0.0/8,fd00::1,*";
  const std::string without_star = list.substr(0, list.size() - 1);
  for (const Host& host : {Host{"corp.test", 80}, Host{"a.corp.test", 1}, Host{"intra.test", 8080},
                           Host{"10.2.3.4", 80}, Host{"fd00::1", 80}}) {
    EXPECT_TRUE(os::bypasses_proxy(without_star, host)) << host.name;
  }
  for (const Host& host : {Host{"xcorp.test", 80}, Host{"intra.test", 80}, Host{"11.0.0.1", 80}}) {
    EXPECT_FALSE(os::bypasses_proxy(without_star, host)) << host.name;
    EXPECT_TRUE(os::bypasses_proxy(list, host));
  }
}

TEST(Paths, NothingClimbsOutOfAPrefix) {
  for (const char* target : {"/v1", "/v1/", "/v1/a.b?x=../%", "/v1/@scope%2fname", "/v1/a..b"}) {
    EXPECT_TRUE(path_is_allowed(target, {"/other", "/v1/"})) << target;
  }
  for (const char* target :
       {"/", "/v10", "/v1%2fx", "//v1", "v1", "http://a/v1", "/v1/..", "/v1/../x", "/v1/%2E%2e/x",
        "/v1/..%2fx", "/v1/..\\x", "/v1/a%5c..%5c..", "/v1/..;/x", "/v1/%252e%252e/x", "/v1/..%20/",
        "/v1/..%00/", "/v1/%c0%ae%c0%ae/", "/v1/%u002e%u002e/", "/v1/..#"}) {
    EXPECT_FALSE(path_is_allowed(target, {"/v1"})) << target;
  }
}

TEST(Credentials, UnusableOnesAreRefused) {
  EXPECT_TRUE(check_credential({"https://api.test/v1/", "key\r\n"}));
  for (const Credential& credential :
       {Credential{"api.test", "key"}, Credential{"http://api.test", "key"},
        Credential{"https://u:p@api.test", "key"}, Credential{"https://api.test?x", "key"},
        Credential{"https://api.test", " "}, Credential{"https://api.test", "a\nb"},
        Credential{"https://api.test", "key", "X: y"},
        Credential{.upstream = "https://api.test", .secret = "key", .paths = {"v1"}}}) {
    EXPECT_FALSE(check_credential(credential)) << credential.upstream;
  }
}

TEST(Masker, KnowsUrlAndJsonSpellings) {
  std::string text = R"(a/b+c a%2Fb%2Bc a\/b+c)";
  Masker{"a/b+c"}.mask(text);
  EXPECT_EQ(text, "***** ********* ******");
}

TEST(Masker, HoldsBackNoWholeLineAndBetraysNoGuess) {
  EXPECT_EQ(Masker{"secret"}.pass("data: 1\n\n"), "data: 1\n\n");
  EXPECT_EQ(Masker{"secret"}.pass("guess sec").size(), Masker{"secret"}.pass("guess xyz").size());
}

PROPERTY(Masker, MasksTheSameHoweverTheStreamIsCut, ()) {
  std::string text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string{"aabb\n"}));
  Masker masker{"aba"};
  std::string passed;
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    size = *rc::gen::inRange(1, 6);
    passed += masker.pass(text.substr(at, size));
  }
  passed += masker.pass("");
  masker.mask(text);
  RC_ASSERT(passed == text && !passed.contains("aba"));
}

}  // namespace
}  // namespace superagent::proxy
