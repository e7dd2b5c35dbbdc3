//! Frame time as churn rises, and the churn at which the enum catches up.

use anyhow::Result;

use super::races::TYPICAL;
use crate::cycle::{self, BATCHED, ENUM, LIBRARY, Scene};
use crate::race::{Standings, Track};

const CHURNS: [f64; 11] = [0.0, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.4];
/// The sweep ends once the enum is this many times as fast: later races are slow and add nothing.
const FAR_BEHIND: f64 = 1.4;

/// One race per churn, in rising order from none.
pub struct ChurnSweep(pub Vec<(f64, Standings)>);

impl ChurnSweep {
    pub fn measure(track: &Track) -> Result<Self> {
        let mut races = Vec::new();
        for churn in CHURNS {
            let names = [&LIBRARY[..], &[ENUM]].concat();
            let race = cycle::race(track, &Scene { churn, ..TYPICAL }, &names)?;
            let far_behind = race.speedup(ENUM, &[BATCHED]) > Some(FAR_BEHIND);
            races.push((churn, race));
            if far_behind {
                break;
            }
        }
        Ok(Self(races))
    }

    pub fn highest(&self) -> f64 {
        self.0.last().map_or(0.0, |&(churn, _)| churn)
    }

    /// The churn and frame time at which `name` first loses its lead over the enum, if it does.
    pub fn break_even(&self, name: &str) -> Option<(f64, f64)> {
        let points: Vec<_> = (self.0.iter())
            .map(|(churn, race)| Some((*churn, race.frame_ns(name)?, race.frame_ns(ENUM)?)))
            .collect::<Option<_>>()?;
        first_crossing(&points)
    }
}

/// Where the first of two lines rises through the second, given points `(x, first, second)`.
fn first_crossing(points: &[(f64, f64, f64)]) -> Option<(f64, f64)> {
    let behind = points.iter().position(|(_, ours, theirs)| ours >= theirs)?;
    let (x1, ours1, theirs1) = points[behind];
    let Some(&(x0, ours0, theirs0)) = points[..behind].last() else {
        return Some((x1, ours1));
    };
    let share = (theirs0 - ours0) / ((theirs0 - ours0) + (ours1 - theirs1));
    Some((x0 + share * (x1 - x0), ours0 + share * (ours1 - ours0)))
}

#[cfg(test)]
mod tests {
    use super::first_crossing;

    #[test]
    fn the_break_even_lies_between_the_points_either_side_of_it() {
        let points = [(0.0, 0.0, 5.0), (2.0, 4.0, 5.0), (6.0, 12.0, 9.0)];
        assert_eq!(first_crossing(&points), Some((3.0, 6.0)));
        assert_eq!(first_crossing(&points[..2]), None);
        assert_eq!(first_crossing(&points[2..]), Some((6.0, 12.0)));
    }
}
