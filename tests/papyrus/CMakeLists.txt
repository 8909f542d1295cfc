muster_test(papyrus_test fmt::fmt)
add_dependencies(papyrus_test gis muster)
