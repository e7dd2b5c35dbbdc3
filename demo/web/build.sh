#!/bin/sh
# Builds the playground into target/web, a static folder.
# Needs `rustup target add wasm32-unknown-unknown`, and jq.
set -eu
cd "$(dirname "$0")/../.."
target=wasm32-unknown-unknown
out=target/web

# A page should load quickly. Native release builds stay as they are, for speed and for profiling.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=z CARGO_PROFILE_RELEASE_LTO=true
export CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1 CARGO_PROFILE_RELEASE_STRIP=true
cargo rustc --release --target $target -p demo -- -C link-arg=--compress-relocations

metadata=$(cargo metadata --format-version 1 --filter-platform $target)
built=$(printf %s "$metadata" | jq -r .target_directory)/$target/release/demo.wasm
# miniquad is macroquad's platform layer, and its crate has the loader that matches it.
miniquad=$(printf %s "$metadata" | jq -r '.packages[] | select(.name == "miniquad").manifest_path')

rm -rf $out
mkdir -p $out
cp demo/web/page/* crates/guards/guard.ron "$built" "$(dirname "$miniquad")/js/gl.js" $out
echo "Built $out. Serve it with: python3 -m http.server --bind 127.0.0.1 --directory $out"
