muster_test(base_test muster_base)
