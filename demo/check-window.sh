#!/bin/bash
# Opens the demo in real windows under Xvfb, and checks what they show and how they end.
#
# Usage: demo/check-window.sh [path to a built demo]
# Needs Debian's xvfb xauth x11-xserver-utils xdotool faketime imagemagick libx11-6 libxi6
# libxkbcommon0 libgl1 libglx-mesa0 libgl1-mesa-dri.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
[ $# -gt 0 ] || cargo build --quiet --manifest-path "$root/demo/Cargo.toml"
demo=$(realpath "${1:-$root/target/debug/demo}")
work=$(mktemp -d)
cd "$work"
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT

fail() {
    echo "failed: $*" >&2
    exit 1
}

# Starts a display of the given size and dots per inch, for the commands that follow.
display() {
    mkfifo ready
    Xvfb -displayfd 3 -noreset -nolisten tcp -screen 0 "$1x24" 3>ready 2>/dev/null &
    DISPLAY=:$(cat ready)
    export DISPLAY
    rm ready
    echo "Xft.dpi: $2" | xrdb -nocpp -merge
}

# Counts a colour's pixels in the left two thirds of shot.png, which leaves out the inspector.
pixels() {
    convert shot.png -crop 66%x100%+0+0 +repage -fuzz 2% -fill black +opaque "$1" \
        -fill white -opaque "$1" -format '%[fx:round(mean*w*h)]' info:
}

patrolling='#4cc38a'

expect_guards() {
    display "$1" "$2"
    "$demo" --ticks 30 --screenshot shot.png
    echo "$1 at $2 dpi: $(pixels $patrolling) pixels of guards"
    [ "$(pixels $patrolling)" -ge "$3" ] || fail "the map is too small"
}

checksum() {
    "$demo" --headless "$@" | tail -n 1
}

expect_guards 640x360 96 150
expect_guards 1280x720 192 900
expect_guards 2560x1440 192 5000
expect_guards 1280x720 96 1200
"$demo" --guards 0 --ticks 30 --screenshot shot.png
[ "$(pixels $patrolling)" -eq 0 ] || fail "something else has the guards' colour"

# Behind the title the script plays, as it does headless. Each reading of this clock is earlier.
faketime --exclude-monotonic -f '@2030-01-01 00:00:00 i-1' "$demo" --ticks 100 --save game
[ "$(checksum --load game --ticks 0)" = "$(checksum --ticks 100)" ] || fail "--ticks 100 is not exact"
echo "100 ticks under a clock that runs backwards"

# Waits for the screen to pass a test.
await() {
    for _ in $(seq 50); do
        import -window root shot.png
        if "${@:2}"; then
            echo "$1"
            return
        fi
        sleep 0.2
    done
    fail "$1"
}

has() { [ "$(pixels "$1")" -gt "$2" ]; }
lacks() { ! has "$@"; }
new_state='#ff8ad8'
error='#ff5370'

cp "$root/crates/guards/guard.ron" chart.ron
timeout 120 "$demo" --chart chart.ron --load game --ticks 1 --save edited 2>log &
await "a chart file plays" has $patrolling 1000
sed -i s/Patrolling/Strolling/g chart.ron
await "a save by renaming reaches the guards" has $new_state 1000
cp chart.ron sound.ron
sed s/take_hit/take_hti/ sound.ron >chart.ron
await "a broken edit shows its error" has $error 2000
has $new_state 500 && grep -q 'chart.ron:.*take_hti' log || fail "the old chart is gone"
cp sound.ron chart.ron
await "mending it clears the error" lacks $error 2000
xdotool mousemove 400 400 key n
wait $!
"$demo" --headless --chart chart.ron --load edited --ticks 1 >/dev/null
echo "the edited game saves and loads"
