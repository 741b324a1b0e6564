//! Finding the nearest of many points on the retina.

use glam::Vec2;
use rstar::RTree;
use rstar::primitives::GeomWithData;

/// Points, each with its index, arranged for searching.
pub(super) struct Nearest(RTree<GeomWithData<[f32; 2], usize>>);

impl Nearest {
    pub fn new(points_um: &[Vec2]) -> Self {
        let entry = |(index, at_um): (usize, &Vec2)| GeomWithData::new(at_um.to_array(), index);
        Self(RTree::bulk_load(points_um.iter().enumerate().map(entry).collect()))
    }

    /// The index of the point that is nearest to a place, unless there are no points.
    pub fn index(&self, at_um: Vec2) -> Option<usize> {
        self.0.nearest_neighbor(at_um.to_array()).map(|nearest| nearest.data)
    }

    /// The distance from one of the points to the nearest other, if there is another.
    pub fn gap_um(&self, point_um: Vec2) -> Option<f32> {
        let mut by_distance = self.0.nearest_neighbor_iter_with_distance_2(point_um.to_array());
        let (_, squared_um2) = by_distance.nth(1)?;
        Some(squared_um2.sqrt())
    }
}
