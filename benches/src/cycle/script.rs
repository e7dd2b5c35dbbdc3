//! Chooses who gets a message in each frame.

use fastrand::Rng;

use super::{Scene, State};

/// The recipients of each frame's mail. Two scripts of one scene choose alike.
pub struct Script {
    rng: Rng,
    /// The entities in each state, by their place in the crowd.
    members: [Vec<usize>; 4],
    per_frame: f64,
    /// The fraction of a message carried over, so that small crowds get the right churn too.
    owed: f64,
    /// For an uneven mix, the state that the last recipient left.
    last_source: Option<State>,
}

impl Script {
    /// Starts at the first frame of `scene`.
    pub fn new(scene: &Scene) -> Self {
        let mut members: [Vec<usize>; 4] = Default::default();
        for (index, (state, _)) in scene.crowd().enumerate() {
            members[state as usize].push(index);
        }
        Self {
            rng: Rng::with_seed(2),
            members,
            per_frame: f64::from(scene.entities) * scene.churn,
            owed: 0.0,
            last_source: scene.mostly,
        }
    }

    /// The next frame's recipients among the crowd's `handles`: in random order, none twice.
    pub fn next_frame<H: Copy>(&mut self, handles: &[H]) -> Vec<H> {
        self.owed += self.per_frame;
        let count = self.owed as usize;
        self.owed = self.owed.fract();

        let mut chosen: Vec<_> = (0..count).map_while(|_| self.choose()).collect();
        self.rng.shuffle(&mut chosen);
        for &(state, index) in &chosen {
            self.members[state.next() as usize].push(index);
        }
        chosen.into_iter().map(|(_, index)| handles[index]).collect()
    }

    fn choose(&mut self) -> Option<(State, usize)> {
        let state = match self.last_source {
            None => self.state_of_anyone()?,
            Some(last) => self.state_after(last)?,
        };
        let members = &mut self.members[state as usize];
        Some((state, members.swap_remove(self.rng.usize(..members.len()))))
    }

    fn state_of_anyone(&mut self) -> Option<State> {
        let total = self.members.iter().map(Vec::len).sum();
        let place = self.rng.choice(0..total)?;
        let mut passed = 0;
        State::ALL.into_iter().find(|&state| {
            passed += self.members[state as usize].len();
            place < passed
        })
    }

    /// Takes from each state in turn. Uniform choice would soon level an uneven mix.
    fn state_after(&mut self, last: State) -> Option<State> {
        let state = std::iter::successors(Some(last.next()), |state| Some(state.next()))
            .take(State::ALL.len())
            .find(|&state| !self.members[state as usize].is_empty())?;
        self.last_source = Some(state);
        Some(state)
    }
}
