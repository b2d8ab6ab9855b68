# Each target first installs what it needs and the machine lacks: see scripts/setup.
#
#   make          build build/shunt
#   make quick    build build/quick/shunt, unoptimised, for editing and testing
#   make run      build, and show the example workspace
#   make wheel    build, and pack the Python package into build/wheel
#   make npm      build, and pack the npm package into build/dist
#   make archive  build, and pack the program into build/dist
#   make dist     pack every package for x86-64 and arm64 into build/dist
#   make test     build, and run every test, some again under AddressSanitizer with UBSan
#   make cluster  run all the tests on Kubernetes, also the long ones
#   make emulated run the script cases on the arm64 build, under qemu-user
#   make sanitize run the tests under AddressSanitizer with UBSan, and under ThreadSanitizer
#   make fuzz     run each fuzz target for five minutes
#   make bench    measure against bash and the peers
#   make lint     check the layers, the format and the linters' findings
#   make format   format the C++, Python and TypeScript files
#   make docs     build, and write docs/commands.md and docs/workspace.schema.json from the program
#   make order    build, and write cmake/startup_order.ld from a run of the program
#   make clean    remove the build folder

BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

export PATH := $(CURDIR)/.venv/node/bin:$(PATH)
export SHUNT := $(abspath $(BUILD))/shunt
export SHUNT_LIBRARIES ?= $(abspath $(BUILD))/libraries
configure = cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
every_binding = '-DSHUNT_PYTHON=3.10;3.11;3.12' -DSHUNT_NODE=ON
own_python = -DSHUNT_PYTHON=$$(PYTHONPATH=scripts .venv/bin/python -c \
  'import dist.backend; print(dist.backend.python_to_build_for())')
pack = PYTHONPATH=scripts .venv/bin/python -m dist
on_cluster = PYTHONPATH=tests .venv/bin/python -m harness.cluster
files = git ls-files -z --cached --others --exclude-standard
scripts = $(files) '*.mjs' '*.mts' '*.ts' 'src/server/*.js'

.PHONY: all quick run wheel npm archive dist emulated test cluster sanitize sanitize-address sanitize-thread fuzz bench lint format docs order clean always
.NOTPARALLEL:

all:
	@scripts/setup build
	$(configure) -DSHUNT_TESTS=OFF -DSHUNT_PYTHON= -DSHUNT_NODE=OFF
	cmake --build $(BUILD) --parallel $(JOBS)

quick:
	@scripts/setup test
	cmake --preset quick --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset quick --parallel $(JOBS)

run: all
	@examples/tour

# It shares the build folder, so that the library is compiled only once.
wheel:
	@scripts/setup wheel
	$(configure) -DSHUNT_TESTS=OFF $(own_python)
	cmake --build $(BUILD) --parallel $(JOBS)
	rm -rf $(BUILD)/wheel
	$(pack) $(BUILD) $(BUILD)/wheel wheels

npm:
	@scripts/setup npm
	$(configure) -DSHUNT_TESTS=OFF -DSHUNT_NODE=ON
	cmake --build $(BUILD) --parallel $(JOBS)
	$(pack) $(BUILD) $(BUILD)/dist npm

archive: all
	PYTHONPATH=scripts python3 -m dist $(BUILD) $(BUILD)/dist archive

dist: $(BUILD)/aarch64/shunt
	$(configure) -DSHUNT_TESTS=OFF $(every_binding)
	cmake --build $(BUILD) --parallel $(JOBS)
	rm -rf $(BUILD)/dist
	$(pack) $(BUILD) $(BUILD)/dist wheels npm archive image
	$(pack) $(BUILD)/aarch64 $(BUILD)/dist wheels npm archive image
	.venv/bin/pytest --quiet tests/packages/test_contents.py

$(BUILD)/aarch64/shunt: always
	@scripts/setup dist
	cmake -S . -B $(@D) -G Ninja --log-level=WARNING $(CMAKE_FLAGS) -DSHUNT_MACHINE=aarch64 \
	  -DSHUNT_TESTS=OFF $(every_binding)
	cmake --build $(@D) --parallel $(JOBS)

emulated: $(BUILD)/aarch64/shunt
	SHUNT=$< QEMU_LD_PREFIX=$(SHUNT_LIBRARIES)/tools/aarch64-conda-linux-gnu/sysroot \
	  tests/run-cases --without tests/cases/not-emulated.txt

test: $(BUILD)/address/shunt
	$(configure) -DSHUNT_TESTS=ON $(every_binding)
	cmake --build $(BUILD) --parallel $(JOBS) --target all layers
	rm -rf $(BUILD)/dist
	$(pack) $(BUILD) $(BUILD)/dist wheels npm archive image
	@# The end-to-end tests mostly wait for their servers, so these run beside them.
	env --default-signal sh -c 'ctest --test-dir $(BUILD) --timeout 300 --output-on-failure && \
	  scripts/sanitize $(BUILD)/address cases' >$(BUILD)/beside.log 2>&1 & beside=$$!; \
	  .venv/bin/pytest --quiet; status=$$?; \
	  wait $$beside || status=1; cat $(BUILD)/beside.log; exit $$status
	scripts/isolated .venv/bin/pytest --quiet tests/e2e/network
	$(on_cluster) .venv/bin/pytest --quiet tests/e2e/cluster -m 'not long'
	scripts/test-wheel $(BUILD)/dist --quiet
	.venv/bin/pytest --quiet tests/packages

cluster: all
	@scripts/setup test
	$(pack) $(BUILD) $(BUILD)/dist image
	$(on_cluster) .venv/bin/pytest --quiet tests/e2e/cluster

sanitize: sanitize-address sanitize-thread

sanitize-address sanitize-thread: sanitize-%: $(BUILD)/%/shunt
	scripts/sanitize $(BUILD)/$* $*

fuzz: $(BUILD)/fuzz/shunt
	PYTHONPATH=tests .venv/bin/python -m fuzz.run $(BUILD)/fuzz --jobs $(JOBS) $(FUZZ_FLAGS)

$(BUILD)/address/shunt: sanitizers = -DSHUNT_SANITIZE=address,undefined
$(BUILD)/fuzz/shunt: sanitizers = -DSHUNT_SANITIZE=address,undefined -DSHUNT_FUZZ=ON
$(BUILD)/thread/shunt: sanitizers = -DSHUNT_SANITIZE=thread
$(BUILD)/address/shunt $(BUILD)/fuzz/shunt $(BUILD)/thread/shunt: always
	@scripts/setup test
	CXX=clang++-22 cmake -S . -B $(@D) -G Ninja --log-level=WARNING $(sanitizers) \
	  -DCMAKE_BUILD_TYPE=Sanitize -DCMAKE_CXX_FLAGS=-O1 $(CMAKE_FLAGS)
	cmake --build $(@D) --parallel $(JOBS)

bench: wheel npm
	@scripts/setup test
	scripts/bench $(BUILD)/bench $(BUILD)/wheel/*.whl $(BUILD)/dist $(BENCH_FLAGS)

lint:
	@scripts/setup lint
	.venv/bin/python scripts/check_layers.py
	.venv/bin/python scripts/check_names.py
	$(files) '*.cc' '*.h' | xargs -0 -n 100 -P $(JOBS) clang-format-19 --dry-run --Werror
	$(files) | xargs -0 grep -lZIE '^#!/.*\b(ba)?sh$$' --exclude='*.*' | xargs -0 shellcheck .ci/run
	.venv/bin/ruff format --check --quiet
	.venv/bin/ruff check --quiet
	.venv/bin/mypy
	$(scripts) | xargs -0 node_modules/.bin/prettier --check --log-level warn
	$(scripts) | xargs -0 node_modules/.bin/eslint --max-warnings 0
	node_modules/.bin/tsc --project node --noEmit
	cmake -S . -B $(BUILD)/lint -G Ninja --log-level=WARNING $(CMAKE_FLAGS) -DSHUNT_PYTHON=3.12 -DSHUNT_NODE=ON \
	  -DSHUNT_TESTS=ON -DSHUNT_UNITY=ON
	.venv/bin/python scripts/tidy.py --build $(BUILD)/lint --jobs $(JOBS)

format:
	@scripts/setup lint
	$(files) '*.cc' '*.h' | xargs -0 -n 100 -P $(JOBS) clang-format-19 -i
	.venv/bin/ruff format --quiet
	$(scripts) | xargs -0 node_modules/.bin/prettier --write --log-level warn

docs: all
	python3 scripts/commands_page.py $(SHUNT) > docs/commands.md
	$(SHUNT) schema > docs/workspace.schema.json

order: all
	python3 scripts/startup_order.py $(SHUNT) > $(BUILD)/startup_order.ld
	mv $(BUILD)/startup_order.ld cmake

clean:
	rm -rf $(BUILD)
