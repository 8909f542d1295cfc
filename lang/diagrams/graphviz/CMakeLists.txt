pkg_check_modules(GVC REQUIRED IMPORTED_TARGET libgvc)
muster_module(graphviz PkgConfig::GVC)
