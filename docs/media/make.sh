#!/bin/sh
# Makes screenshot.png and demo.gif beside this script, from the demo's default scene.
# Needs the packages that demo/check-window.sh lists, and gifsicle.
set -eu
cd "$(dirname "$0")"
frames=$(mktemp -d)
trap 'rm -rf "$frames"' EXIT

demo() {
    xvfb-run --auto-servernum --server-args='-screen 0 1280x720x24' \
        cargo run --quiet --release -p demo -- "$@"
}

demo --ticks 578 --screenshot screenshot.png
demo --ticks 660 --frames "$frames"
# Nothing happens in the first thirty frames.
rm "$frames"/000[012]?.png

# One palette and no dithering keep still pixels equal, so that each frame stores only what moved.
convert "$frames"/*7.png -append +dither -colors 128 \
    -unique-colors "$frames/palette.gif"
mogrify -format gif +dither -remap "$frames/palette.gif" "$frames"/*.png
gifsicle --optimize=3 --delay 7 --loopcount "$frames"/0*.gif --output demo.gif

if [ "$(wc -c <demo.gif)" -ge 2000000 ]; then
    echo "demo.gif is not under 2 MB" >&2
    exit 1
fi
