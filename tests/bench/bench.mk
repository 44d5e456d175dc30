# passwalk's speed beside llc's. docs/internals/measurements.md gives the method.
.PHONY: bench

bench: setup-conformance
	@$(MAKE) $(PARALLEL) all $(BUILD)/tests/bench/measure
	@PASSWALK="$(abspath $(BUILD)/passwalk)" PYTHONPATH=tests/conformance \
		python3 tests/bench/bench.py $(BUILD)/tests/bench/measure $(MEASURES)

$(BUILD)/tests/bench/measure: $(BUILD)/tests/bench/measure.o $(BUILD)/libpasswalk.a
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)
