GOLANGCI_LINT := v2.15.0
PLATFORM ?= $(shell go env GOOS)-$(shell go env GOARCH)
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags=-s

.PHONY: demo build install test lint docs dist clean

demo: build ## Repair the broken example, with no model
	bin/pawl run -C examples/untidy "make the checks pass"

build: ## Build bin/pawl
	$(BUILD) -o bin/pawl ./cmd/pawl

install: ## Put pawl where go install puts programs
	CGO_ENABLED=0 go install -trimpath -ldflags=-s ./cmd/pawl

test: ## Run the tests; GOFLAGS=-race turns the race detector on
	go test -timeout=20m ./...

lint: .tools/$(GOLANGCI_LINT)/golangci-lint ## Run go vet and golangci-lint
	go vet ./...
	$< run ./...

docs: ## Write the subject table and JSON Schemas again from pkg/contracts
	go test ./pkg/contracts -run TestDocs -update

dist: ## Make dist/pawl-PLATFORM.tar.gz; PLATFORM=darwin-arm64 cross-builds
	rm -rf dist/pawl-$(PLATFORM)
	GOOS=$(word 1,$(subst -, ,$(PLATFORM))) GOARCH=$(word 2,$(subst -, ,$(PLATFORM))) $(BUILD) -o dist/pawl-$(PLATFORM)/pawl ./cmd/pawl
	cp -R LICENSE README.md docs examples dist/pawl-$(PLATFORM)
	tar -czf dist/pawl-$(PLATFORM).tar.gz -C dist pawl-$(PLATFORM)
	rm -rf dist/pawl-$(PLATFORM)

clean:
	rm -rf bin dist .tools

.tools/$(GOLANGCI_LINT)/golangci-lint:
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)
