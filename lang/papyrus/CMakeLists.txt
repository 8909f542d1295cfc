find_package(pugixml REQUIRED)
muster_library(muster_papyrus muster_syntax pugixml::pugixml)
