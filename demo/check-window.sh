#!/bin/sh
# Opens the demo in a real window under Xvfb, and fails unless its screenshot holds drawn guards.
#
# Usage: demo/check-window.sh [path to a built demo]
# Needs Debian's xvfb xauth imagemagick libx11-6 libxi6 libxkbcommon0 libgl1 libglx-mesa0
# libgl1-mesa-dri.
set -eu

if [ $# -eq 0 ]; then
    set -- cargo run --quiet --release --manifest-path "$(dirname "$0")/Cargo.toml" --
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Prints how many pixels of the map have a patrolling guard's colour. The crop leaves out the
# inspector, which uses that colour too.
guard_pixels() {
    xvfb-run --auto-servernum --server-args='-screen 0 1280x720x24' \
        "$@" --ticks 30 --screenshot "$work/shot.png" >&2 &&
        convert "$work/shot.png" -crop 850x720+0+0 +repage -fuzz 2% \
            -fill black +opaque '#4cc38a' -fill white -opaque '#4cc38a' \
            -format '%[fx:round(mean*w*h)]' info:
}

with=$(guard_pixels "$@" --guards 10)
without=$(guard_pixels "$@" --guards 0)
echo "guard pixels: $with with ten guards, $without with none"

# A guard covers about 170 pixels.
if [ "$with" -lt 1200 ] || [ "$without" -ne 0 ]; then
    echo "the window did not show the guards" >&2
    exit 1
fi
