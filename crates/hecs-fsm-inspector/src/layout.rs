//! Places a tree of states as nested boxes on a lattice.

use macroquad::math::{IVec2, ivec2};

/// The height of a childless box, and of any other box's title.
pub(crate) const TITLE: i32 = 5;
/// Room between boxes, wide enough for a few arrows side by side.
const GAP: i32 = 4;
/// The width that a childless box is given, room allowing, however short its name.
const LEAF: i32 = 22;
const PADDING: i32 = 3;

/// A state to place. A parent comes before its children.
pub(crate) struct Node {
    pub parent: Option<usize>,
    /// The width that its title needs.
    pub title: i32,
}

/// A box, with both corners on its border.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Frame {
    pub min: IVec2,
    pub max: IVec2,
    /// The part that arrows stay out of: all of a childless box, or else its title.
    pub solid_max: IVec2,
}

impl Frame {
    pub fn contains(&self, point: IVec2) -> bool {
        point.cmpge(self.min).all() && point.cmple(self.max).all()
    }

    pub fn is_border(&self, point: IVec2) -> bool {
        self.contains(point) && (point.cmpeq(self.min) | point.cmpeq(self.max)).any()
    }

    pub fn is_leaf(&self) -> bool {
        self.solid_max == self.max
    }
}

/// One frame for each node, and the size of the whole.
pub(crate) struct Layout {
    pub frames: Vec<Frame>,
    pub size: IVec2,
}

/// Fits `nodes` into `width`, growing downwards.
pub(crate) fn layout(nodes: &[Node], width: i32) -> Layout {
    let mut frames = vec![Frame::default(); nodes.len()];
    let bottom = place_children(nodes, None, ivec2(2, 2), width - 4, &mut frames);
    let size = ivec2(width, bottom + 2);
    Layout { frames, size }
}

/// Places the children of `parent` from `corner` down, and returns where they end.
fn place_children(
    nodes: &[Node],
    parent: Option<usize>,
    corner: IVec2,
    width: i32,
    frames: &mut [Frame],
) -> i32 {
    let is_leaf = |&node: &usize| nodes.iter().all(|other| other.parent != Some(node));
    let children: Vec<_> = (0..nodes.len()).filter(|&node| nodes[node].parent == parent).collect();
    let mut top = corner.y;
    for run in children.chunk_by(|a, b| is_leaf(a) && is_leaf(b)) {
        let min = ivec2(corner.x, top);
        let bottom = if is_leaf(&run[0]) {
            place_leaves(nodes, run, min, width, frames)
        } else {
            // Deep charts give up padding before they give up room for names.
            let padding = (width / 14).min(PADDING);
            let inner = min + ivec2(padding, TITLE);
            let end = place_children(nodes, Some(run[0]), inner, width - 2 * padding, frames);
            frames[run[0]] = Frame {
                min,
                max: ivec2(min.x + width, end + PADDING),
                solid_max: min + ivec2(nodes[run[0]].title.min(width), TITLE - 2),
            };
            end + PADDING
        };
        top = bottom + GAP;
    }
    top - GAP
}

/// Rows run left and right by turns, so that states declared one after another are neighbours.
fn place_leaves(
    nodes: &[Node],
    leaves: &[usize],
    corner: IVec2,
    width: i32,
    frames: &mut [Frame],
) -> i32 {
    let widest = leaves.iter().map(|&leaf| nodes[leaf].title).max();
    let columns = ((width + GAP) / (widest.unwrap_or(0).max(LEAF) + GAP)).max(1);
    let pitch = ivec2((width + GAP) / columns, TITLE + GAP);
    let mut bottom = corner.y;
    for (i, &leaf) in (0..).zip(leaves) {
        let (row, along) = (i / columns, i % columns);
        let column = if row % 2 == 0 { along } else { columns - 1 - along };
        let min = corner + ivec2(column, row) * pitch;
        let max = min + pitch - GAP;
        frames[leaf] = Frame { min, max, solid_max: max };
        bottom = max.y;
    }
    bottom
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A tree of random shape, as deep as 16.
    pub fn tree(count: usize, rng: &mut fastrand::Rng) -> Vec<Node> {
        let mut open = Vec::new();
        let mut grow = |node| {
            let keep = open.len().saturating_sub(rng.usize(..3));
            open.truncate(keep.min(15));
            let parent = open.last().copied();
            open.push(node);
            let title = rng.i32(8..30);
            Node { parent, title }
        };
        (0..count).map(&mut grow).collect()
    }

    #[test]
    fn children_lie_in_their_parent_and_siblings_apart() {
        let nodes = tree(256, &mut fastrand::Rng::with_seed(1));
        let Layout { frames, size } = layout(&nodes, 66);
        for (i, (node, frame)) in nodes.iter().zip(&frames).enumerate() {
            assert!(frame.max.x - frame.min.x >= 10 && frame.max.cmplt(size).all());
            if let Some(parent) = node.parent.map(|parent| frames[parent]) {
                assert!(parent.contains(frame.min) && parent.contains(frame.max));
                assert!(frame.min.y > parent.solid_max.y);
            }
            for sibling in (0..i).filter(|&other| nodes[other].parent == node.parent) {
                let other = frames[sibling];
                assert!((frame.max.cmplt(other.min) | other.max.cmplt(frame.min)).any());
            }
        }
    }
}
