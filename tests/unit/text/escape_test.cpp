#include "exporter/text/escape.h"

#include <gtest/gtest.h>

namespace exporter {
namespace {

TEST(Printable, KeepsWellFormedText) { EXPECT_EQ(printable("a é 训练 🚀 \"\\"), "a é 训练 🚀 \"\\"); }

TEST(Printable, SpellsOutEverythingElse) {
  EXPECT_EQ(printable("\x1b[2J\n\x7f"), R"(\x1b[2J\x0a\x7f)");
  EXPECT_EQ(printable("\xe8\xae"), R"(\xe8\xae)");          // cut, as the kernel cuts a process's name
  EXPECT_EQ(printable("\xc0\xaf"), R"(\xc0\xaf)");          // overlong
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");  // a surrogate
  EXPECT_EQ(printable("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)");  // past U+10FFFF
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");  // a terminal's control sequence introducer
}

TEST(Quoted, EscapesOnlyAsAllThreeFormatsDo) {
  std::string out;
  append_quoted(out, "a\"b\\c\nd\xff\t");
  EXPECT_EQ(out, R"("a\"b\\c\nd\\xff\\x09")");
}

}  // namespace
}  // namespace exporter
