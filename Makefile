export CGO_ENABLED = 0

.PHONY: demo test bench lint compat cluster-demo

demo:
	@sh scripts/setup.sh demo
	go run ./examples/vecmul
	go run ./examples/matmul

test:
	@sh scripts/setup.sh test
	@sh scripts/test.sh

bench:
	@sh scripts/setup.sh bench
	go run ./bench

cluster-demo:
	@sh scripts/setup.sh cluster
	go build -o bin/cluster ./examples/cluster
	@sh scripts/remote.sh bin/cluster -devices remote

lint:
	@sh scripts/lint.sh

compat:
	@sh scripts/setup.sh demo
	@sh scripts/api.sh
	@sh scripts/bundles.sh
