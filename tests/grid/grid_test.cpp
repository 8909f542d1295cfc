// The grid example, through the command: on published feeders, on its own two, and on faulty data.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {
using testing::HasSubstr;
using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

const Words kStudy = {"run", "examples/grid/study.muster"};
const Words kGrid = {"run", "examples/grid/grid.muster"};

std::string run(const Words& arguments, const std::string& engine = "interpreter") {
  const Outcome outcome = runMuster(arguments + Words{"--engine", engine});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

/// From step 1 on.
std::vector<double> series(const std::string& csv, const std::string& probe) {
  std::vector<double> values;
  const Words column = csvColumn(csv, probe);
  for (std::size_t row = 1; row < column.size(); ++row) values.push_back(std::stod(column[row]));
  return values;
}

double last(const std::string& csv, const std::string& probe) { return series(csv, probe).back(); }
double highest(const std::string& csv, const std::string& probe) { return std::ranges::max(series(csv, probe)); }
double lowest(const std::string& csv, const std::string& probe) { return std::ranges::min(series(csv, probe)); }

Words pointAt(const std::string& folder, const std::map<std::string, std::string>& files) {
  Words arguments;
  for (const auto& [name, file] : files) arguments = arguments + Words{"--set", name + "=" + folder + "/" + file};
  return arguments;
}

TEST(PublishedFeeders, BaranAndWu) {
  SKIP_WITHOUT_SHARED("data/feeders/baran-wu-33");
  const Words feeder =
      kStudy + Words{"--with", "balanced_network", "--steps", "1"} +
      pointAt(sharedPath("data/feeders/baran-wu-33"), {{"buses", "buses.csv"}, {"lines", "lines.csv"}});
  const std::string csv = run(feeder);
  EXPECT_NEAR(last(csv, "loss_kw"), 202.6771, 5e-5);
  EXPECT_NEAR(last(csv, "lowest_pu"), 0.913090, 5e-7);
  EXPECT_EQ(csvColumn(csv, "lowest_bus").back(), "18");
  EXPECT_EQ(run(feeder, "native"), csv);
  EXPECT_NEAR(last(run(feeder + Words{"--set", "demand_scale=1.6"}), "loss_kw"), 575.3616, 5e-5);
}

TEST(PublishedFeeders, IeeeEuropeanMatchesEveryVoltageInThreeSnapshots) {
  SKIP_WITHOUT_SHARED("data/feeders/ieee-european-lv");
  const std::string data = sharedPath("data/feeders/ieee-european-lv");
  const TemporaryFolder folder;
  const std::string snapshots = folder.write("snapshots.muster", R"(
    schedule Snapshots after Solving {
      if clock.step in [1, 566, 1440] { Bus.report }
    }
    extend agent Bus { action report { log "|{clock.step} {name}|{volts_a}|{volts_b}|{volts_c}" } })");
  const Outcome outcome = runMuster(
      kStudy + Words{"--with", "ieee_network", "--with", "profile_demand", "--with", snapshots, "--steps", "1440"} +
      Words{"--set", "step_length=1 minute"} +
      pointAt(data, {{"buses", "Buscoords.csv"},
                     {"lines", "Lines.csv"},
                     {"line_codes", "LineCodes.csv"},
                     {"transformers", "Transformer.csv"},
                     {"sources", "Source.csv"},
                     {"loads", "Loads.csv"},
                     {"load_shapes", "LoadShapes.csv"},
                     {"profiles", "Load Profiles/*.csv"}}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_NEAR(series(outcome.out, "transformer_kw").at(565), 59.38, 0.005);

  std::map<std::string, Words> found;
  for (const std::string& line : split(outcome.err)) {
    if (const Words parts = split(line, '|'); parts.size() == 5) found[parts[1]] = parts;
  }
  for (const std::string minute : {"1", "566", "1440"}) {
    const std::string published = readFile(data + "/solutions/voltages_minute_" + minute + ".csv");
    const Words buses = csvColumn(published, "Bus");
    ASSERT_EQ(buses.size(), 907);
    for (int phase = 1; phase <= 3; ++phase) {
      const Words volts = csvColumn(published, "Magnitude" + std::to_string(phase));
      for (std::size_t row = 0; row < buses.size(); ++row) {
        const std::string key = minute + " " + (buses[row] == "SOURCEBUS" ? "SourceBus" : buses[row]);
        ASSERT_NEAR(std::stod(found[key].at(phase + 1)), std::stod(volts[row]), 0.01) << key;
      }
    }
  }
}

TEST(PublishedFeeders, AusgridHome) {
  SKIP_WITHOUT_SHARED("data/feeders/ausgrid-solar-home");
  const std::string csv =
      run(kStudy + Words{"--with", "single_home", "--with", "meter_demand", "--with", "meter_solar"} +
          Words{"--set", "first_day=2011-07-01", "--set", "study_length=1 year"} +
          pointAt(sharedPath("data/feeders/ausgrid-solar-home"), {{"meter", "data_2011-2012.csv"}}));
  EXPECT_EQ(csvColumn(csv, "step").back(), "17568");
  EXPECT_NEAR(last(csv, "total_used_kwh"), 5938.369, 5e-4);
  EXPECT_NEAR(last(csv, "total_generated_kwh"), 1296.404, 5e-4);
}

TEST(Town, GivesTheSameBytesOnBothEnginesAndAnyThreads) {
  const std::string csv = run(kGrid + Words{"--threads", "1"});
  EXPECT_EQ(series(csv, "loss_kw").size(), 336);
  EXPECT_EQ(run(kGrid + Words{"--threads", "4"}, "native"), csv);
}

TEST(Town, ScenariosMoveTheVoltageAsAPlannerExpects) {
  std::map<std::string, std::string> csv;
  for (const char* name : {"no_technology", "all_solar", "solar_and_batteries", "all_cars", "staggered_cars"}) {
    csv[name] = run(kGrid + Words{"--scenario", name});
  }
  EXPECT_GT(lowest(csv["no_technology"], "total_net_kw"), 0);
  EXPECT_LT(lowest(csv["all_solar"], "total_net_kw"), 0);
  EXPECT_GT(highest(csv["all_solar"], "highest_pu"), highest(csv["no_technology"], "highest_pu"));
  EXPECT_LT(last(csv["solar_and_batteries"], "total_cost"), last(csv["all_solar"], "total_cost"));
  EXPECT_LT(lowest(csv["all_cars"], "lowest_pu"), lowest(csv["no_technology"], "lowest_pu"));
  EXPECT_LT(highest(csv["staggered_cars"], "total_net_kw"), highest(csv["all_cars"], "total_net_kw"));
}

TEST(Town, SwitchesRerouteOrCutOffAStreet) {
  const Words evening = kStudy + Words{"--with", "town", "--with", "profile_demand", "--steps", "40"};
  const std::string usual = run(evening);
  const std::string cut = run(evening + Words{"--set", "open_switch=north_fuse"});
  const std::string rerouted = run(evening + Words{"--set", "open_switch=north_fuse", "--set", "close_switch=tie"});
  EXPECT_LT(last(cut, "transformer_kw"), 0.8 * last(cut, "total_demand_kw"));
  EXPECT_NEAR(last(cut, "total_net_kw") + last(cut, "unserved_kw"), last(usual, "total_net_kw"), 1e-9);
  EXPECT_LT(last(cut, "total_used_kwh"), 0.8 * last(usual, "total_used_kwh"));
  EXPECT_EQ(last(rerouted, "unserved_kw"), 0);
  EXPECT_GT(last(rerouted, "loss_kw"), last(usual, "loss_kw"));
  EXPECT_THAT(csvColumn(rerouted, "lowest_bus").back(), testing::StartsWith("north"));
}

TEST(Town, LongerStepsUseTheSameEnergyOrAreRefused) {
  for (const char* demand : {"profile_demand", "meter_demand"}) {
    const Words day = kStudy + Words{"--with", "town", "--with", demand, "--set", "study_length=1 day"};
    EXPECT_NEAR(last(run(day + Words{"--set", "step_length=1 hour"}), "total_used_kwh"),
                last(run(day + Words{"--set", "step_length=15 minutes"}), "total_used_kwh"), 1e-9);
    EXPECT_THAT(runMuster(day + Words{"--set", "step_length=1 day"}).err, HasSubstr("at most an hour"));
  }
}

TEST(Town, TechnologyIsTakenUpAsTheTableSays) {
  const std::string csv = run(kGrid + Words{"--scenario", "decade", "--set", "step_length=1 hour"});
  const Words days = csvColumn(csv, "time");
  const auto change = std::ranges::find_if(days, [](const std::string& day) { return day.starts_with("2027-01-06"); });
  const Words cars = csvColumn(csv, "cars");
  EXPECT_EQ(cars.at(change - days.begin() - 1), "7");
  EXPECT_EQ(cars.at(change - days.begin()), "11");
  EXPECT_EQ(last(csv, "panels"), 25);
  EXPECT_EQ(last(csv, "batteries"), 18);
  EXPECT_EQ(last(csv, "cars"), 29);
  EXPECT_EQ(last(csv, "off_peak_chargers"), 28);
}

TEST(Town, PanelsCanGoToOneDistrict) {
  const Words chosen = {"--set", "solar_district=south", "--set", "solar_share=1", "--steps", "1"};
  EXPECT_EQ(last(run(kGrid + chosen), "panels"), 12);
}

TEST(Town, RecordsAChannelAndAVoltageAsTablesAndMaps) {
  const TemporaryFolder folder;
  run(kGrid + Words{"--steps", "2", "--out", folder.path(), "--record", "Bus.volts_a", "--record", "Car.flow_kw"});
  EXPECT_EQ(csvColumn(folder.read("Bus.csv"), "volts_a").size(), 3 * 19);
  EXPECT_EQ(csvColumn(folder.read("Car.csv"), "flow_kw").size(), 3 * 7);
  EXPECT_THAT(folder.read("Bus.kml"), testing::AllOf(HasSubstr("146.75"), HasSubstr("2025-01-06T00:30")));
}

TEST(Rural, TakesTheTownsPlaceWithNoOtherChange) {
  const std::string csv = run(kGrid + Words{"--with", "rural"});
  // Power passes two transformers here, and counts once.
  EXPECT_NEAR(last(csv, "transformer_kw"), last(csv, "total_net_kw"), last(csv, "loss_kw"));
  EXPECT_THAT(csvColumn(csv, "lowest_bus").back(), testing::StartsWith("yard"));
  EXPECT_GT(lowest(csv, "lowest_pu"), 0.9);
  EXPECT_EQ(last(csv, "cars"), 1);
}

TEST(BadInput, TwoNetworksAreRefusedInEitherOrder) {
  for (const Words& model : {kGrid, kStudy}) {
    for (const auto& [first, second] : {std::pair("rural", "town"), std::pair("town", "rural"),
                                        std::pair("rural", "ieee_network"), std::pair("single_home", "rural")}) {
      const Outcome outcome = runMuster(model + Words{"--with", first, "--with", second, "--steps", "1"});
      EXPECT_NE(outcome.status, 0) << first << " and " << second;
      EXPECT_THAT(outcome.err, HasSubstr("duplicate-name"));
    }
  }
}

TEST(BadInput, FilesThatSetOneNameMustSayWhichWins) {
  const TemporaryFolder folder;
  folder.write("base.muster", "param n: int = 0\nprobe p = n\n");
  for (const char* number : {"1", "2"})
    folder.write(fmt::format("set{}.muster", number), fmt::format("use \"base.muster\"\nset {{ n = {} }}\n", number));
  folder.write("via1.muster", "use \"set1.muster\"\n");
  folder.write("over1.muster", "use \"set1.muster\"\nset { n = 3 }\n");
  struct Case {
    std::string body;
    Words options;
    std::string value;  ///< Empty for a clash.
  };
  const Case cases[] = {
      {R"(use "set1.muster"; use "set2.muster")", {}, ""},
      {R"(use "set1.muster"; use "set2.muster"; set { n = 5 })", {}, "5"},
      {R"(use "set1.muster"; use "set2.muster")", {"--set", "n=6"}, "6"},
      {R"(use "set1.muster"; use "over1.muster")", {}, "3"},
      {R"(use "via1.muster"; use "set2.muster")", {}, "2"},
      {R"(use "set2.muster"; use "via1.muster")", {}, ""},
      {R"(use "set2.muster")", {"--with", "via1"}, "1"},
      {R"(use "set1.muster"; use "over1.muster")", {"--with", "set2"}, "2"},
      {R"(use "base.muster"; set { n = 5 })", {"--with", "set2"}, ""},
      {R"(use "base.muster"; set { n = 2 })", {"--with", "set2"}, "2"},
      {R"(use "base.muster"; set { n = 5 }; set { n = 6 })", {}, ""},
  };
  for (const Case& each : cases) {
    folder.write("m.muster", "model M\n" + each.body + "\n");
    const Outcome outcome = folder.muster(Words{"run", "m.muster"} + each.options);
    EXPECT_EQ(outcome.status == 0 ? csvColumn(outcome.out, "p").back() : "", each.value) << each.body;
    EXPECT_EQ(outcome.err.contains("`n` is set"), each.value.empty()) << outcome.err;
  }
}

TEST(BadInput, ACycleOrAFailingAgentNamesItsRow) {
  const TemporaryFolder folder;
  folder.write("pipes.csv", "a,b\n1,2\n2,3\n3,4\n\n3,2\n");
  const std::string model = R"(model M
    clock { duration = 1 step }
    data pipes from "pipes.csv" { a: int; b: int }
    agent Tank { key attribute number: int; attribute level: int = 0; action fill { level += 1 } }
    link Pipe from Tank to Tank { action check { expect target.number < 4 } }
    start {
      for number in 1..4 { create Tank { number = number } }
      for row in pipes { create Pipe { source = find(Tank, row.a)!, target = find(Tank, row.b)! } }
    }
    )";
  folder.write("m.muster", model + "schedule { down(Tank.fill) }\n");
  EXPECT_THAT(folder.muster({"run", "m.muster"}).err,
              HasSubstr("; Pipe 8 came from row 4 of `pipes` (`pipes.csv`, line 6); Pipe 6 came from row 2 of"));
  folder.write("m.muster", model + "schedule { Pipe.check }\n");
  EXPECT_THAT(folder.muster({"run", "m.muster"}).err, HasSubstr("Pipe 7 came from row 3 of `pipes`"));
}

TEST(BadInput, StopsAndNamesTheCause) {
  struct Case {
    std::string data, file, found, replacement;
    Words words;
  };
  const Case cases[] = {
      {"switches", "town/switches.csv", "false", "true", {"loop", "`north4`", "`board`", "`middle1`", ".csv`, line"}},
      {"lines", "town/lines.csv", "south3,south4", "south3,south1", {"loop", "`south2`", ".csv`, line"}},
      {"lines", "town/lines.csv", "south3,south4", "south3,nowhere", {"`south_cable4`", "`nowhere`", ".csv`, line"}},
      {"lines", "town/lines.csv", "south3,south4", "south4,south4", {"nothing joins the bus `south4`"}},
      {"lines", "town/lines.csv", "zone,kiosk", "zone,board", {"`incomer`", "different voltages"}},
      {"premises", "town/premises.csv", "south_2,", "south_1,", {"Premise", "south_1", ".csv`, line"}},
      {"weather", "weather.csv", "2025-01-06 05:00", "2025-01-06 03:00", {"changed.csv`, line 7", "out of order"}},
      {"weather", "weather.csv", "2025-01-06 05:00", "2025-01-06 05:30", {"changed.csv`, line 7", "gap"}},
      {"profiles", "profiles/home.csv", "05:00", "06:00", {"changed.csv", "value 5 is at 06:00"}},
      {"lines", "town/lines.csv", "south3,south4,0.07", "south3,south4,700", {"does not converge", "`south4`"}},
  };
  const TemporaryFolder folder;
  for (const Case& faulty : cases) {
    std::string text = readFile("examples/grid/data/" + faulty.file);
    text.replace(text.find(faulty.found), faulty.found.size(), faulty.replacement);
    folder.write("changed.csv", text);
    const Outcome outcome = runMuster(kGrid + Words{"--with", "profile_demand", "--engine", "interpreter"} +
                                      pointAt(folder.path(), {{faulty.data, "*.csv"}}));
    EXPECT_EQ(outcome.status, 1) << faulty.replacement;
    for (const std::string& word : faulty.words) EXPECT_THAT(outcome.err, HasSubstr(word));
  }
}

TEST(OtherFormats, TheirSamplesRun) {
  const Words step = {"--with", "profile_demand", "--steps", "1"};
  EXPECT_EQ(last(run(kStudy + Words{"--with", "balanced_network"} + step), "total_demand_kw"), 1300);
  EXPECT_NEAR(last(run(kStudy + Words{"--with", "ieee_network"} + step), "transformer_kw"), 0.35 + 4 * 0.5, 0.01);
}

}  // namespace
}  // namespace muster::test
