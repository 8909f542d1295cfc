#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "interp/data/csv_writer.hpp"
#include "interp/data/inspection.hpp"
#include "tests/data/loading.hpp"

namespace muster::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

struct Case {
  std::string fields, file, expected;
};

std::string readTable(const std::string& fields, const std::string& file) {
  const TemporaryFolder folder;
  folder.write("t.csv", file);
  return firstTableOf(folder, "enum Soil { clay, sandy_loam }\ndata t from \"t.csv\" { " + fields + " }");
}

TEST(Tables, EveryWayOfSavingGivesTheSameRows) {
  for (const std::string& file : {
           "town,rain\nLèze,1.5\nOrb,1200\n"s,
           "\xEF\xBB\xBF\"town\",\"rain\"\r\n\"Lèze\",\"1.5\"\r\n\"Orb\",\"1,200\"\r\n"s,
           "town,rain\rLèze,1.5\rOrb,1.2E+03"s,
           "town;rain\nLèze;1,5\nOrb;1.200\n"s,
           "sep=;\ntown;rain;\nL\xE8ze;1,5;\nOrb;1\xA0"
           "200,0;\n"s,
           "town\train\nLe\u0300ze\t1,5\nOrb\t1200\n\x1A"s,
           "town|rain\nLèze|+1.5\nOrb|1'200\n"s,
           "Rain, by town\n# made by hand, twice, badly\n\n RAIN , Town\u00A0,x\n1.5, Lèze ,\n,,\n# dry\n1200,Orb\n\n"s,
           "town;rain\nLèze;1,5\nOrb;1200\nTotal;1201,5\n"s,
           "# town,rain\nLèze,1.5\nOrb,1200\n"s,
           "town,rain\nLèze,1.5\ntown,rain\nOrb,1200\n"s,
           "\xFF\xFEt\0o\0w\0n\0\t\0r\0a\0i\0n\0\n\0L\0\xE8\0z\0e\0\t\0"
           "1\0.\0005\0\n\0O\0r\0b\0\t\0001\0002\0000\0000\0"s,
       }) {
    EXPECT_EQ(readTable("town: text; rain: real", file), "Lèze|1.5;Orb|1200;") << file;
  }
}

TEST(Tables, ReadsEachTypeAndSpelling) {
  for (const Case& each : std::vector<Case>{
           {"a: text; b: int", "\"a\",b\n\"x, \"\"y\"\"\",1\n\"two\r\nlines\",2\n5\" pipe,3",
            "x, \"y\"|1;two\nlines|2;5\" pipe|3;"},
           {"a: text?; b: real?", "a,b\n\"NA\",NA\nNA,#N/A\nx,\n,2", "NA|none;none|none;x|none;none|2;"},
           {"a: text", "a\nNA\n#ff0000\n007", "NA;#ff0000;007;"},
           {"a: real", "a\n1,5\n\u22122,25", "1.5;-2.25;"},
           {"a: int", "a\n3.0\n19.999999999999996\n9223372036854775807\n-1e3", "3;20;9223372036854775807;-1000;"},
           {"a: real; b: real", "a;b\n1,234;0,5", "1.234|0.5;"},
           {"a: real", "a,b\n1.234,x", "1.234;"},
           {"a: real; decimal = \",\"", "a;b\n1.234;x", "1234;"},
           {"a: bool", "a\nTRUE\nno\n1\nFAUX", "true;false;true;false;"},
           {"a: Soil", "a\nClay\nSandy loam", "clay;sandy_loam;"},
           {"a: real \"Rain (mm)\"; wind_speed: int", "rain (MM),Wind speed\n1,2", "1|2;"},
           {"a: real \"#1\"", "4\n5", "4;5;"},
           {"a: real \"#2\"", "x,y\n4,5", "5;"},
           {"pu: real; volts: text", "# source\n[Source]\nVolts=11 kV\npu=1.05 \n", "1.05|11 kV;"},
           {"a: text; encoding = \"Shift_JIS\"", "a\n\x93\x8C\x8B\x9E", "東京;"},
           {"a: int", "a\n", ""},
           {"a: text; b: int", "a,b\nShell,4\nTotal,3", "Shell|4;Total|3;"},
           {"a: text; b: real", "a,b\nA,1.333\nB,2.333\nTotal,3.67", "A|1.333;B|2.333;"},
           {"a: text; b: int; c: int", "a,b,c\nShell,10,0\nBP,30,0\nTotal,25,0", "Shell|10|0;BP|30|0;Total|25|0;"},
           {"b: int", "a,b\nA,1\nB,2\nTotal général,3", "1;2;"},
           {"b: int", "a,b\nA,1\nB,2\nGesamtergebnis,3", "1;2;"},
           {"b: int?", "a,b\nA,1\nB,2\nTotal 2020,3\nSource: a survey,\nIn tonnes", "1;2;"},
           {"b: int?", "a,b\nA,1\nTotal,\nC,", "1;none;none;"},
           {"a: text", "a,b\nShell,1\nTotal Energies,1", "Shell;Total Energies;"},
           {"a: real \"#1\"; decimal = \",\"", "1,5\n2\n3,5", "1.5;2;3.5;"},
           {"a: real; decimal = \",\"", "a,b\n1,5\n\"2,5\",5", "1;2.5;"},
           {"town: text", "Town, 2020 census\n\ntown\nAsh\nElm", "Ash;Elm;"},
           {"town: text", "Town\ntown,people\nAsh,1\ntown,2", "Ash;town;"},
           {"rain: real?", "Station 4, rain\nrain\n1,5\n2,25", "1.5;2.25;"},
           {"a: real; b: text", "The settings\r\n\r\na = 1.5\r\nb = \"x = ?q=1\"", "1.5|x = ?q=1;"},
           {"a: real?", "a\n\n1\n\"\"\n# dry\nNA\n3\n\n", "1;none;none;3;"},
           {"a: real", "a\n1\n\n3", "1;3;"},
           {"a: date", "a\n31/01/24\n01/02/24", "2024-01-31T00:00:00;2024-02-01T00:00:00;"},
           {"a: date; dates = \"year first\"", "a\n24-01-31\n99.12.1", "2024-01-31T00:00:00;1999-12-01T00:00:00;"},
           {"time: date", ",a\n2011-07-01 24:00:00,1", "2011-07-02T00:00:00;"},
           {"a: date", "a\n03/04/2020\n13/04/2020", "2020-04-03T00:00:00;2020-04-13T00:00:00;"},
           {"a: date", "a\n3/4/20 1:05 PM\n4/13/20 12:00 AM", "2020-03-04T13:05:00;2020-04-13T00:00:00;"},
           {"a: date; dates = \"month first\"", "a\n03/04/2020", "2020-03-04T00:00:00;"},
           {"a: date", "a\n2020-03-29T01:30+01:00\n2020-03-29T03:00+02:00", "2020-03-29T01:30:00;2020-03-29T02:00:00;"},
       }) {
    EXPECT_EQ(readTable(each.fields, each.file), each.expected) << each.file;
  }
  for (const char* day : {"2020/4/3", "03.04.2020", "3 Apr 2020", "\"April 3rd, 2020\"", "03-Apr-20", "20200403",
                          "2020-04-03T00:00:00.000Z", "Fri 3 April 2020 0:00"}) {
    EXPECT_EQ(readTable("a: date", "a\n"s + day), "2020-04-03T00:00:00;") << day;
  }
}

TEST(Tables, NamesThePlaceAndCauseOfEachFault) {
  for (const Case& each : std::vector<Case>{
           {"b: real", "a,b\n\"x\ny\",1\r\n\r\nz,wet\n", "t.csv`, line 5, column 2 (`b`): `wet` is not a number"},
           {"a: real; b: real", "a,b\n1,x\ny,2", "line 2, column 2"},
           {"b: real", "a,b\n1,\n", "line 2, column 2 (`b`): the field is empty"},
           {"b: real", "a,b\n1,NA\n", "`NA` stands for a missing value"},
           {"a: real", "a\ninf", "`inf` is not a number"},
           {"a: real", "a\n1e999", "too large"},
           {"a: int", "a\n1.5", "not a whole number"},
           {"a: int", "a\n9223372036854775808", "too large"},
           {"a: bool", "a\nperhaps", "is not true, false"},
           {"a: Soil", "a\nchalk", "`chalk` is not `clay` or `sandy_loam`"},
           {"a: real", "a;b\n1.234;x", "`1.234` could be 1.234 or 1234"},
           {"a: real", "a,b\n\"1,234\",x", "`1,234` could be 1234 or 1.234"},
           {"a: date", "a\n13/04/2020\n04/14/2020\n03/04/2020", "some with the month first"},
           {"a: date", "a\n03/04/2020", "`03/04/2020` is ambiguous"},
           {"a: date", "a\n24-01-31\n24-02-01", "line 2, column 1 (`a`): `24-01-31` is ambiguous: its year"},
           {"a: date", "a\n99-12-31", "is a date only if it starts with the year"},
           {"a: real?", "a\n1\n\n3", "line 3: in a table of one column, an empty row could be"},
           {"a: date", "a\n2021-02-29", "is not a date"},
           {"a: date", "a\n43924", "is not a date"},
           {"a: real; b: real", "a,b\n1,5,2,5", "line 2: the row has 4 fields under 2 headings"},
           {"a: text; b: text", "a,b\n1,2\n\"x,3\n4,5\n", "opens on line 3 is never closed"},
           {"rain: real", "town,rainn\nx,1", "has no column `rain`; did you mean `rainn`?"},
           {"a: real", "a,a\n1,2", "columns 1 and 2 are both headed `a`"},
           {"rain: real; decimal = \",\"", "Rain, mm\n1,5\n2,25", "could be decimal marks or could separate two"},
           {"a: real", "", "it is empty"},
           {"a: real", "a\0\n\0"s, "zero bytes"},
           {"a: date; dates = \"british\"", "a\n", "\"month first\" or \"year first\""},
           {"time: date", "time\n2020-01-01\n2020-01-03\n2020-01-04\n2020-01-05",
            "line 3, column 1 (`time`): there is a gap"},
           {"time: date", "time\n2020-01-01\n2020-01-03\n2020-01-02",
            "line 4, column 1 (`time`): the times are out of"},
           {"time: date", "time\n2020-01-01\n2020-01-01", "2020-01-01 is repeated"},
           {"time: date", "time\n2020-01\n2020-02\n2020-03\n2020-05", "otherwise 1 month apart"},
       }) {
    EXPECT_THAT(readTable(each.fields, each.file), HasSubstr(each.expected)) << each.file;
  }
}

TEST(Tables, CalendarMonthsAndYearsAreNoGap) {
  for (const char* times : {"2024-01-31\n2024-02-29\n2024-03-31\n2024-04-30", "2023\n2024\n2025\n2026",
                            "2023-01-15 06:00\n2023-04-15 06:00\n2023-07-15 06:00\n2023-10-15 06:00"}) {
    EXPECT_EQ(split(readTable("time: date", "time\n"s + times), ';').size(), 4) << times;
  }
}

TEST(Tables, AStarJoinsFilesInNaturalOrder) {
  const TemporaryFolder folder;
  folder.write("p 10.csv", "x\n10\n");
  folder.write("p 2.csv", "y;x\n0;2\n");
  const std::string declaration = "data p from \"p *.csv\" { file: text; x: int }";
  EXPECT_EQ(firstTableOf(folder, declaration), "p 2.csv|2;p 10.csv|10;");
  folder.write("p 11.csv", "x\n1\nten\n");
  EXPECT_THAT(firstTableOf(folder, declaration), HasSubstr("p 11.csv`, line 3"));
}

TEST(Tables, WorkbooksReadLikeText) {
  const TemporaryFolder folder;
  folder.write("notes.csv", "about,by\nrain,hand\n");
  folder.write("rain.csv", "Day,Rain,Town\n2020-04-03,1.234,Lèze\n2020-04-04,,Orb\n");
  for (const std::string name : {"t.xlsx", "t.ods"}) {
    shell(folder, fmt::format("ogr2ogr {0} notes.csv; ogr2ogr -update {0} rain.csv -oo AUTODETECT_TYPE=YES", name));
    const std::string start = "data t from \"" + name + "\" { day: date; town: text; ";
    EXPECT_EQ(firstTableOf(folder, start + "rain: real? }"),
              "2020-04-03T00:00:00|Lèze|1.234;2020-04-04T00:00:00|Orb|none;");
    EXPECT_THAT(firstTableOf(folder, start + "rain: real }"), HasSubstr("sheet `rain`, row 3, column 2"));
    EXPECT_THAT(firstTableOf(folder, start + "layer = \"snow\" }"), HasSubstr("only `notes` and `rain`"));
  }
}

TEST(Tables, WorkbooksMayCountDaysFrom1904) {
  const TemporaryFolder folder;
  folder.write("days.csv", "day,rain\n2016-04-10,1\n");
  shell(folder, R"(ogr2ogr t.xlsx days.csv -oo AUTODETECT_TYPE=YES; mkdir x; cd x; cmake -E tar xf ../t.xlsx
                   sed -i 's|<sheets>|<workbookPr date1904="1"/>&|' xl/workbook.xml; cmake -E tar cf ../t.xlsx --format=zip *)");
  EXPECT_EQ(firstTableOf(folder, "data t from \"t.xlsx\" { day: date }"), "2020-04-11T00:00:00;");
}

TEST(Tables, WhatIsWrittenReadsBackExactly) {
  std::mt19937_64 random(7);
  using Type = data::Column::Type;
  data::Table table{.rows = 2000,
                    .columns = {{"r", Type::Real}, {"i", Type::Int}, {"d", Type::Date}, {"t", Type::Text}}};
  const std::string_view pieces[] = {"a", "NA", ",", ";", "\"", "\n", " ", "é", "1.5", "# ", "\t"};
  for (std::size_t row = 0; row < table.rows; ++row) {
    table.columns[0].reals.push_back(std::ldexp(double(std::int64_t(random())), int(random() % 400) - 260));
    table.columns[1].integers.push_back(std::int64_t(random()));
    table.columns[2].integers.push_back(std::int64_t(random() % 9'000'000'000) - 4'000'000'000);
    std::string& text = table.columns[3].texts.emplace_back();
    for (auto count = random() % 4; count > 0; --count) text += pieces[random() % std::size(pieces)];
  }
  const TemporaryFolder folder;
  data::CsvWriter(folder / "t.csv").write(table);
  const data::Inputs inputs = inputsOf(folder, "data t from \"t.csv\" { r: real; i: int; d: date; t: text }");
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const data::Column &read = inputs.tables[0].columns[column], &written = table.columns[column];
    EXPECT_TRUE(read.reals == written.reals && read.integers == written.integers && read.texts == written.texts)
        << written.name;
  }
}

TEST(CsvWriter, KeepsTextFromActingAsAFormula) {
  using Type = data::Column::Type;
  const data::Column step{"step", Type::Int, {3}};
  const data::Table table{
      .rows = 2,
      .columns = {{.name = "t", .type = Type::Text, .texts = {"=1+1", " @x,y"}},
                  {.name = "p", .type = Type::Vec, .reals = {-0.5, 100000, 0, 0}, .missing = {0, 1}}}};
  std::string text;
  data::appendCsvHeader(text, table, {&step, 1});
  data::appendCsvRows(text, table, {&step, 1});
  EXPECT_EQ(text, "step,t,p_x,p_y\n3,'=1+1,-0.5,100000\n3,\"' @x,y\",,\n");
}

TEST(CsvWriter, ReportsAFullDisk) {
  data::CsvWriter writer("/dev/full");
  writer.write({.columns = {{"a"}}});
  EXPECT_THROW(writer.flush(), std::runtime_error);
}

TEST(Tables, CheckNamesMissingFilesAndColumnsWithoutGdal) {
  const TemporaryFolder folder;
  folder.write("t.csv", "town;rain\nOrb;1,5\n");
  folder.write("m.muster", "model M\ndata a from \"t.csv\" { snow: real }\ndata b from \"no.csv\" { x: int }\n");
  const Outcome outcome =
      runMuster({"check", "m.muster"}, {.folder = folder.path(), .environment = {"LD_DEBUG=files"}});
  EXPECT_EQ(outcome.status, 1);
  for (const char* expected : {"unknown-column", "it has `town` and `rain`", "missing-file", "libc.so"}) {
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(expected));
  }
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("libgdal")));
}

TEST(Tables, HeadingsFollowChangesToALayer) {
  const TemporaryFolder folder;
  model::Table table;
  table.path = folder / "a.shp";
  for (const std::string heading : {"rain", "snow"}) {
    folder.write("a.csv", heading + ",WKT\n1,POINT(0 0)\n");
    shell(folder,
          "ogr2ogr b.shp a.csv -oo KEEP_GEOM_COLUMNS=NO; cp -n b.shp a.shp || true; cp b.shx a.shx; mv b.dbf a.dbf; rm "
          "b.*");
    EXPECT_EQ(data::headingsOf(table), std::vector{heading});
  }
}

TEST(Tables, RealFeederFilesAreReadAsTheyAre) {
  SKIP_WITHOUT_SHARED("data/feeders");
  struct Figure {
    const char *file, *fields;
    std::size_t rows;
    double sum;
  };
  for (const Figure& figure : {
           Figure{"ausgrid-solar-home/data_2011-2012.csv", "gc: real; time: date", 17'568, 2 * 5938.369},
           Figure{"baran-wu-33/buses.csv", "p_kw: real", 33, 3715},
           Figure{"ieee-european-lv/Lines.csv", "length: real; bus1: int", 905, 1431.5},
           Figure{"ieee-european-lv/Loads.csv", "kw: real; yearly: text", 55, 55},
           Figure{"ieee-european-lv/Transformer.csv", "r: real \"% resistance\"", 1, 0.4},
           Figure{"ieee-european-lv/Source.csv", "pu: real", 1, 1.05},
       }) {
    const data::Inputs inputs =
        inputsOf(TemporaryFolder(),
                 fmt::format("data t from \"{}/{}\" {{ {} }}", sharedPath("data/feeders"), figure.file, figure.fields));
    const std::vector<double>& values = inputs.tables[0].columns[0].reals;
    EXPECT_EQ(values.size(), figure.rows) << figure.file;
    EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0), figure.sum, 2e-5 * figure.sum) << figure.file;
  }
}

}  // namespace
}  // namespace muster::test
