//! Walls, lines of sight and ways round.

use glam::{IVec2, Vec2, ivec2, vec2};
use guards::paths::next_point;
use guards::plan::{self, HEIGHT, ROUTES, WIDTH};

fn open_cells() -> impl Iterator<Item = IVec2> {
    (0..WIDTH * HEIGHT).map(|i| ivec2(i % WIDTH, i / WIDTH)).filter(|&cell| !plan::is_wall(cell))
}

#[test]
fn no_route_crosses_a_wall() {
    for route in ROUTES {
        for (i, &from) in route.iter().enumerate() {
            let to = route[(i + 1) % route.len()];
            assert!(plan::in_line_of_sight(from, to), "{from} to {to}");
        }
    }
}

#[test]
fn a_pillar_blocks_sight_and_the_floor_beside_it_does_not() {
    assert!(!plan::in_line_of_sight(vec2(2.5, 11.5), vec2(8.5, 12.5)));
    assert!(plan::in_line_of_sight(vec2(2.5, 10.5), vec2(8.5, 9.5)));
    assert!(plan::in_line_of_sight(plan::VAULT, plan::VAULT));
}

#[test]
fn a_ray_along_a_cell_border_stops_at_the_wall() {
    assert_eq!(plan::ray(vec2(2.0, 12.0), Vec2::X, 9.0), 2.0);
    assert_eq!(plan::ray(vec2(2.0, 12.0), Vec2::NEG_X, 9.0), 1.0);
    assert_eq!(plan::ray(vec2(2.0, 12.0), Vec2::X, 1.5), 1.5);
}

#[test]
fn a_body_slides_along_a_wall() {
    let moved = plan::slide(vec2(1.4, 10.0), vec2(-0.25, 0.25));
    assert_eq!(moved, vec2(1.4, 10.25));
}

#[test]
fn the_vault_is_reached_from_every_cell_without_touching_a_wall() {
    for start in open_cells() {
        let mut at = plan::centre(start);
        for _ in 0..300 {
            at = at.move_towards(next_point(at, plan::VAULT), 0.25);
            assert!(!plan::is_wall(plan::cell(at)), "from {start}, at {at}");
        }
        assert_eq!(at, plan::VAULT, "from {start}");
    }
}
