#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

// A RapidCheck property as a test: PROPERTY(Suite, Name, (const std::string& text)) { RC_ASSERT… }
#define PROPERTY(suite, name, parameters)                                  \
  static void suite##_##name##_property parameters;                        \
  TEST(suite, name) { EXPECT_TRUE(rc::check(suite##_##name##_property)); } \
  static void suite##_##name##_property parameters
