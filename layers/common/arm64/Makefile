# Run by `sam build`, from the root of the repository.
build-Common:
	python3 layers/common/build_layer.py arm64 "$(ARTIFACTS_DIR)"

build-Web:
	python3 layers/common/build_layer.py --web arm64 "$(ARTIFACTS_DIR)"
