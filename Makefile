GOLANGCI_LINT := v2.12.2
GOPLS := v0.20.0
ACTIONLINT := v1.7.7
NATS_CLI := v0.5.0
MINI := 2.4.6
PLAYWRIGHT := 1.64.1
TOOLS := $(abspath .tools/bin)
export PATH := $(PATH):$(TOOLS)
PLATFORM ?= $(shell go env GOOS)-$(shell go env GOARCH)
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags=-s
# The go command stamps these into a build by itself, but an image is built without the repository.
STAMP = --build-arg RELEASE=$(shell git describe --tags --always --dirty) --build-arg COMMIT=$(shell git rev-parse HEAD)

COMPOSE := docker compose -f deploy/compose.yaml $(if $(CLUSTER),-f deploy/compose.cluster.yaml)

.PHONY: demo build install images up down test test-slow test-compose test-browser chaos bench test-bus test-model eval-gate record-gate fuzz lint docs dist release clean

demo: build ## Repair the broken example, with no model
	bin/pawl run -C examples/untidy --model none "make the checks pass"

build: ## Build bin/pawl
	$(BUILD) -o bin/pawl ./cmd/pawl

install: ## Put pawl where go install puts programs
	CGO_ENABLED=0 go install -trimpath -ldflags=-s ./cmd/pawl

images: ## Build the images pawl-service and pawl-worker; IMAGE_FLAGS go to docker build
	for target in service worker; do docker build $(STAMP) $(IMAGE_FLAGS) -f deploy/Dockerfile --target $$target -t pawl-$$target . || exit; done

up: images ## Start the stack; CLUSTER=1 gives it three NATS nodes
	deploy/credentials
	$(COMPOSE) up --detach --wait --remove-orphans
	@echo "To send goals to it:  . deploy/client.env"
	@echo "Dashboard:            http://$$($(COMPOSE) port ledger 9464)  (its token is in deploy/.env)"
	@echo "Prometheus:           http://$$($(COMPOSE) port prometheus 9090)"
	@echo "Jaeger:               http://$$($(COMPOSE) port jaeger 16686)"

down: ## Stop the stack, and keep its data
	$(COMPOSE) down --remove-orphans

test: ## Run the tests; GOFLAGS=-race turns the race detector on, and SHORT=1 leaves out the slowest
	@mkdir -p .tools && : > .tools/skips && : > .tools/slow
	@command -v gopls >/dev/null || GOFLAGS= GOBIN=$(TOOLS) go install golang.org/x/tools/gopls@$(GOPLS) || true
	PAWL_TEST_SKIPS=$(abspath .tools/skips) PAWL_TEST_SLOW=$(abspath .tools/slow) \
		go test -count=1 -parallel=4 -timeout=45m $(if $(SHORT),-short) ./...
	@sort -u .tools/skips | sed 's/.*/Skipped the tests that need &, which is missing or cannot be set up here./'

test-slow: ## Run the tests that the last make test SHORT=1 left out
	test -s .tools/slow
	go test -count=1 -parallel=4 -timeout=45m ./cmd/pawl -run "$$(paste -s -d '|' .tools/slow)"

test-compose: images ## Try a stack of its own, end to end; CLUSTER=1 tries the three-node one
	@command -v nats >/dev/null || GOFLAGS= GOBIN=$(TOOLS) go install github.com/nats-io/natscli/nats@$(NATS_CLI)
	cd deploy && go test -v -timeout=20m -run TestCompose -compose=$(if $(CLUSTER),cluster,single)

test-browser: ## Use the dashboard in Chromium, and leave screenshots in .tools/screenshots
	@test -d .tools/node_modules/playwright-core || npm install --prefix .tools --no-audit --no-fund playwright-core@$(PLAYWRIGHT)
	cd cmd/pawl && go test -v -parallel=4 -run 'InABrowser$$' -browser

SEED ?= 1
chaos: ## Run 200 goals while services and NATS nodes are killed at random; SEED chooses how
	cd cmd/pawl && go test -v -timeout=1h -run TestChaos -chaos.goals=200 -chaos.seed=$(SEED)

BENCH ?= .
bench: build ## Measure Pawl's overhead and scaling, as ratios; BENCH chooses among them, and PROJECT and CHECKS give the gate's a project
	@go mod download
	@test -x .tools/mini/bin/mini || (python3 -m venv .tools/mini && .tools/mini/bin/pip install -q mini-swe-agent==$(MINI))
	cd internal/testkit/speed && go test -bench='$(BENCH)' -benchtime=1x -timeout=1h -mini=$(abspath .tools/mini/bin/mini) -project=$(abspath $(PROJECT)) -checks="$$CHECKS"

test-bus: ## Run the bus's conformance suite at full length
	go test -count=1 ./internal/bus/pubsub -long

test-model: build ## Give the example goals to a small real model, served by Ollama
	eval/model/run

eval-gate: ## Judge the corpus in eval, and print the false accepts and false rejects
	cd cmd/pawl && PAWL_TEST_STRICT=1 go test -timeout=1h -parallel=3 -run 'TestCorpus|TestAFlaky' -eval

record-gate: ## Record the corpus's evidence again, and the decisions that the gate's own tests expect of it; CASES=go/cheat_skips chooses some
	cd cmd/pawl && PAWL_TEST_STRICT=1 go test -timeout=1h -parallel=3 -run 'TestCorpus/$(CASES)' -eval -eval.record
	go test ./services/scorer/gate -run TestTheRecordedCorpus -update

FUZZTIME ?= 30s
fuzz: ## Fuzz each output parser
	for package in ./domains/coding/*/ ./internal/workspace/usercheck; do \
		for target in $$(go test -list ^Fuzz $$package | grep ^Fuzz); do \
			go test -run ^$$ -fuzz ^$$target$$ -fuzztime $(FUZZTIME) $$package || exit; \
		done; \
	done

lint: ## Run go vet, golangci-lint, actionlint, and the project's own check of style
	@command -v golangci-lint >/dev/null || GOFLAGS= GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)
	go vet ./... && golangci-lint run ./...
	go run ./internal/testkit/style/stylecheck $$(go list -f '{{.Dir}}/*.go' ./... ) examples/custom-build/*.go
	@command -v actionlint >/dev/null || GOFLAGS= GOBIN=$(TOOLS) go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT)
	actionlint
	cd examples/custom-build && go vet . && golangci-lint run .

docs: ## Write all that is generated: the subjects and JSON Schemas, the options, the vetoes, the prompts' manifest and the seccomp profile
	go run ./cmd/pawl prompts manifest internal/prompt/stock
	go test ./pkg/contracts -run TestDocs -update
	go test ./internal/config/option -run TestTheManualsPage -update
	go test ./services/scorer/gate/rules -run TestTheManual -update
	go test ./deploy -run TestTheWorkersProfile -update

dist: ## Make dist/pawl-PLATFORM.tar.gz; PLATFORM=darwin-arm64 cross-builds
	rm -rf dist/pawl-$(PLATFORM)
	GOOS=$(word 1,$(subst -, ,$(PLATFORM))) GOARCH=$(word 2,$(subst -, ,$(PLATFORM))) $(BUILD) -o dist/pawl-$(PLATFORM)/pawl ./cmd/pawl
	cp -R LICENSE README.md docs examples dist/pawl-$(PLATFORM)
	tar -czf dist/pawl-$(PLATFORM).tar.gz -C dist pawl-$(PLATFORM)
	rm -rf dist/pawl-$(PLATFORM)

release: ## Make the archives of all platforms, and dist/checksums.txt
	for platform in $(PLATFORMS); do $(MAKE) dist PLATFORM=$$platform || exit; done
	cd dist && sha256sum $(PLATFORMS:%=pawl-%.tar.gz) > checksums.txt

clean:
	rm -rf bin dist .tools
