#include <arpa/inet.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

/// Listens on loopback, and counts the connections that it then closes.
class MockServer {
 public:
  MockServer() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, generic, size) || listen(socket_, 16) || getsockname(socket_, generic, &size)) {
      throw std::runtime_error("cannot listen on loopback");
    }
    url = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    thread_ = std::thread([this] {
      for (int client; (client = accept(socket_, nullptr, nullptr)) >= 0; close(client)) ++connections;
    });
  }

  ~MockServer() {
    shutdown(socket_, SHUT_RDWR);
    thread_.join();
    close(socket_);
  }

  std::string url;
  std::atomic<int> connections;

 private:
  int socket_;
  std::thread thread_;
};

TEST(Network, NoModelOrLayerReachesIt) {
  MockServer server;
  const TemporaryFolder folder;
  const Invocation here{.folder = folder.path(), .environment = {"no_proxy=127.0.0.1", "NO_PROXY=127.0.0.1"}};
  folder.write("virtual.gpkg", fmt::format(R"(<OGRVRTDataSource><OGRVRTLayer name="a">
    <SrcDataSource>/vsicurl/{}/a.shp</SrcDataSource></OGRVRTLayer></OGRVRTDataSource>)",
                                           server.url));
  folder.write("virtual.tif", fmt::format(R"(<VRTDataset rasterXSize="1" rasterYSize="1">
    <VRTRasterBand dataType="Byte" band="1"><SimpleSource><SourceFilename>/vsicurl/{}/a.tif</SourceFilename>
    </SimpleSource></VRTRasterBand></VRTDataset>)",
                                          server.url));
  folder.write("linked.geojson", fmt::format(R"({{"type": "FeatureCollection",
    "crs": {{"type": "link", "properties": {{"href": "{}/crs", "type": "proj4"}}}},
    "features": [{{"type": "Feature", "properties": {{}}, "geometry": {{"type": "Point", "coordinates": [1, 2]}}}}]}})",
                                             server.url));
  // GDAL left to itself does follow these, so the mock would notice.
  for (const char* command :
       {"gdalinfo -stats virtual.tif", "ogrinfo -al virtual.gpkg", "ogrinfo -al linked.geojson"}) {
    runShell(command, here);
    ASSERT_GT(server.connections.exchange(0), 0) << command;
  }
  for (const auto& [declaration, status] : std::vector<std::pair<std::string, int>>{
           {R"(raster a from "virtual.tif")", 1},
           {R"(data a from "virtual.gpkg" {{}})", 1},
           {R"(data a from "linked.geojson" {{}})", 0},
           {R"(data a from "{}/a.geojson" {{}})", 1},
           {R"(data a from "/vsicurl/{}/a.gpkg" {{}})", 1},
           {R"(raster a from "/vsizip//vsicurl/{}/a.zip/a.tif")", 1},
           {R"(data a from "linked.geojson" {{ crs = "{}/crs" }})", 1},
           {R"(plane {{ width = 1, height = 1, crs = "/vsicurl/{}/a.prj" }})", 1},
       }) {
    folder.write("m.muster", "model M\n" + fmt::format(fmt::runtime(declaration), server.url));
    const Outcome outcome = runMuster({"run", "m.muster", "--steps", "0"}, here);
    EXPECT_EQ(outcome.status, status) << declaration << outcome.err;
    EXPECT_EQ(server.connections.exchange(0), 0) << declaration;
  }
}

}  // namespace
}  // namespace muster::test
