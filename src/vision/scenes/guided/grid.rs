//! Square cells over the ground, kept in an array that wraps around, so that it never has to move
//! with the walker.

use glam::{IVec2, Vec2};

/// Makes a cell's coordinates positive on any street within the limits, so that a cast rounds down.
const OFFSET_CELLS: f32 = 16384.0;

pub(super) struct WrappingGrid {
    pub cell_m: f32,
    /// The grid repeats after this many cells. It must be a power of two.
    pub side_cells: i32,
}

impl WrappingGrid {
    /// The length of the array.
    pub fn slot_count(&self) -> usize {
        (self.side_cells * self.side_cells) as usize
    }

    #[inline]
    pub fn cell(&self, at_m: Vec2) -> IVec2 {
        (at_m * (1.0 / self.cell_m) + OFFSET_CELLS).as_ivec2()
    }

    /// A cell's index in the array, which it shares with cells far away.
    #[inline]
    pub fn slot(&self, cell: IVec2) -> usize {
        let wrapped = cell & (self.side_cells - 1);
        (wrapped.y * self.side_cells + wrapped.x) as usize
    }
}
