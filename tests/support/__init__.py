"""Made-up wheels, hosts and machines for the tests and the benchmark."""
