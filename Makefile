# `make` builds .venv with every tool and Nextflow. It needs Python 3.11 or later, Java 17 to 23, and 7 GB of disk.
PYTHON ?= python3
ENGINE ?= $(if $(shell command -v podman),podman,docker)
REGISTRY ?= localhost
IMAGES ?= slim cpu cuda
IMAGE_DIR ?= images

VERSION := $(shell sed -n 's/^__version__ = "\(.*\)"/\1/p' src/nucleocast/__init__.py)
BIN := .venv/bin
JARS := .venv/share/java
NEXTFLOW_FILES := main.nf nextflow.config $(wildcard conf/*.config workflows/*.nf modules/*.nf modules/*/main.nf examples/*.config)
export UV_SYSTEM_CERTS := 1
export UV_NO_PROGRESS := 1

.PHONY: install demo docs test lint test-cluster containers sif bench lock
.DELETE_ON_ERROR:

install: .venv/installed $(BIN)/nextflow
	@$(BIN)/python -m compileall -q src

demo: install
	$(BIN)/nextflow run . -profile test --outdir demo $(if $(wildcard demo .nextflow),-resume)

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --durations 10 --ignore tests/cluster

lint: install $(JARS)/nf-lang
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src bin/*
	$(if $(JAVA_HOME),$(JAVA_HOME)/bin/)java -cp "$(JARS)/nf-lang/*:$$(echo $(JARS)/nextflow/groovy-json-*.jar)" \
	    groovy.ui.GroovyMain scripts/check-syntax.groovy $(NEXTFLOW_FILES)

# Needs root, and Debian's podman, runc, mmdebstrap, slurm-wlm and munge: see .ci/run.
test-cluster: install
	$(BIN)/pytest -n 2 --dist loadfile tests/cluster

# BENCH holds options of benchmarks/run_all.py.
bench: install
	$(BIN)/uv pip install -q -p .venv --compile-bytecode -c locks/dev.txt -e '.[bench]'
	$(BIN)/python benchmarks/run_all.py $(BENCH)

docs: install
	$(BIN)/python scripts/command_reference.py > docs/commands.md

containers:
	for image in $(IMAGES); do \
	    $(ENGINE) build -f containers/Dockerfile --target $$image -t $(REGISTRY)/nucleocast-$$image:$(VERSION) \
	        --build-arg VERSION=$(VERSION) $(if $(BASE),--build-arg BASE=$(BASE)) $(BUILD_OPTIONS) . || exit; \
	done

sif: containers
	mkdir -p $(IMAGE_DIR)
	for image in $(IMAGES); do \
	    name=$(IMAGE_DIR)/nucleocast-$$image-$(VERSION); \
	    $(ENGINE) save -o $$name.tar $(REGISTRY)/nucleocast-$$image:$(VERSION) && \
	        apptainer build --force $$name.sif docker-archive:$$name.tar && rm $$name.tar || exit; \
	done

COMPILE := $(BIN)/uv pip compile -q --no-header --no-annotate --python-version 3.11 pyproject.toml --extra fithic --extra umap
HASHED := $(COMPILE) -c locks/dev.txt --python-platform x86_64-manylinux_2_36 --generate-hashes
lock: $(BIN)/uv
	$(COMPILE) --upgrade --universal --extra test -o locks/dev.txt
	echo torch | $(HASHED) --excludes /dev/stdin -o locks/slim.txt
	echo torch | $(BIN)/uv pip compile -q --no-header --no-annotate --python-version 3.11 - \
	    -c locks/dev.txt --python-platform x86_64-manylinux_2_36 --generate-hashes -o locks/cuda.txt
	$(BIN)/uv run containers/cpu_torch.py lock locks/cpu.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
	    { echo 'Error: $(PYTHON) is not Python 3.11 or later. Name one, as in: make PYTHON=python3.12' >&2; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q uv

# An editable install copies the programs of bin/, so a change to one installs again.
.venv/installed: pyproject.toml locks/dev.txt $(wildcard bin/*) | $(BIN)/uv
	$(BIN)/uv pip install -q -p .venv --compile-bytecode --reinstall-package nucleocast -c locks/dev.txt -e '.[fithic,test,umap]'
	touch $@

$(BIN)/nextflow: scripts/nextflow | $(JARS)/nextflow
	cp $< $@

# Nextflow's makers publish it to Maven Central, where 24.10.0 is the newest release that is whole.
$(JARS)/nextflow: RELEASE := 24.10.0
$(JARS)/nf-lang: RELEASE := 25.04.0
$(JARS)/nextflow $(JARS)/nf-lang: | .venv/installed
	mkdir -p $@.partial
	$(BIN)/jgo --system-java --class-path-only --resolver python --cache-dir $@.partial/cache \
	    info classpath io.nextflow:$(@F):$(RELEASE) > $@.partial/log 2>&1 || { cat $@.partial/log; exit 1; }
	find $@.partial/cache/envs -name '*.jar' -exec cp {} $@.partial ';'
	rm -r $@.partial/cache $@.partial/log
	mv $@.partial $@
