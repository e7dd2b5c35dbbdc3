#!/usr/bin/env bash
# Times the release build of a program with a small chart and of one with a large chart.
# Dependencies are built beforehand, so each figure is what the chart's own crate takes.
# Any arguments are passed on to cargo.
set -euo pipefail
cd "$(dirname "$0")"

cargo build --release --lib "$@"

echo '## Build time'
echo
echo '| States | Release build | Processor time |'
echo '|--------|---------------|----------------|'
for states in 2 64; do
    touch "examples/chart_of_$states.rs"
    TIMEFORMAT="| $states | %1R s | %1U s |"
    { time cargo build --quiet --release --example "chart_of_$states" "$@" 2>&3; } 3>&2 2>&1
done
