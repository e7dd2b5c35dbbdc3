//! Works out which edges were taken lately, from the machine's running totals.

use hecs_fsm::{Chart, Fsm, Machine, debug::EdgeInfo};

/// Ticks for which an edge stays lit.
const FADE: f32 = 45.0;

pub(crate) struct Flow {
    pub edge: EdgeInfo,
    pub total: u64,
    /// The tick at which `total` was last seen to rise.
    pub rose: Option<u64>,
    /// One when just taken, falling to zero.
    pub glow: f32,
}

/// Every edge of a chart. Reading totals, not changes, misses nothing when a frame has several ticks.
pub(crate) struct Traffic {
    pub flows: Vec<Flow>,
}

impl Traffic {
    pub fn new<M: Machine>(fsm: &Fsm<M>) -> Self {
        let flow =
            |edge: EdgeInfo| Flow { total: fsm.traffic(edge.id), edge, rose: None, glow: 0.0 };
        Self { flows: fsm.chart().edges().map(flow).collect() }
    }

    pub fn is_of<M: Machine>(&self, chart: &Chart<M>) -> bool {
        chart.edges().eq(self.flows.iter().map(|flow| flow.edge.clone()))
    }

    pub fn update<M: Machine>(&mut self, fsm: &Fsm<M>) {
        let now = fsm.clock().ticks();
        for flow in &mut self.flows {
            let total = fsm.traffic(flow.edge.id);
            // A rewind can put the last rise in the future.
            flow.rose =
                if total > flow.total { Some(now) } else { flow.rose.filter(|&tick| tick <= now) };
            flow.total = total;
            flow.glow = flow.rose.map_or(0.0, |tick| (1.0 - (now - tick) as f32 / FADE).max(0.0));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::details::tests::{Knock, door, tick};

    #[test]
    fn an_edge_lights_up_when_taken_and_then_fades() {
        let (mut fsm, mut world, entity) = door();
        let mut traffic = Traffic::new(&fsm);
        let mut glows = |fsm: &Fsm<_>| {
            traffic.update(fsm);
            traffic.flows.iter().map(|flow| flow.glow).collect::<Vec<_>>()
        };
        assert_eq!(glows(&fsm), [0.0, 0.0]);
        fsm.send(entity, Knock);
        tick(&mut fsm, &mut world, 2);
        assert_eq!(glows(&fsm), [1.0, 0.0]);
        tick(&mut fsm, &mut world, FADE as u32);
        assert_eq!(glows(&fsm), [0.0, 0.0]);
    }
}
