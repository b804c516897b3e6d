//! The straight pieces of wall round a room or a doorway.

use glam::DVec2;
use smallvec::smallvec;

use super::layout::Height;
use super::rect::{Rect, Rects, subtract};
use super::{RoomGraph, Side};

/// An upright rectangle of wall.
#[derive(Clone, Copy)]
pub(super) struct Panel {
    /// Of its foot, in metres.
    pub middle: DVec2,
    pub length: f64,
    pub faces: Side,
    pub bottom: Height,
    pub top: Height,
}

impl Panel {
    /// To the right, for one who has it at their back.
    pub fn along(&self) -> DVec2 {
        -self.faces.direction().perp().as_dvec2()
    }
}

impl RoomGraph {
    /// The side of a solid row of cells.
    pub(super) fn panel(&self, solid: Rect, faces: Side, [bottom, top]: [Height; 2]) -> Panel {
        let [low, high] = self.corners(solid);
        let middle = low.midpoint(high) + faces.direction().as_dvec2() * (high - low) / 2.0;
        Panel { middle, length: (high - low)[1 - faces.axis()], faces, bottom, top }
    }

    /// With the pieces over and under its openings.
    pub(super) fn walls_of(&self, index: usize) -> Vec<Panel> {
        let (area, mut panels) = (&self.areas[index], Vec::new());
        let open: Vec<_> =
            self.joined(index).chain([index]).filter(|&it| self.areas[it].shares_height_with(area)).collect();
        for rect in &self.claims.owned[index].rects {
            for side in Side::ALL.into_iter().filter(|&it| area.opens != Some(it)) {
                let row = rect.beside(side.direction());
                let mut whole: Rects = smallvec![row];
                for &other in &open {
                    let beyond = &self.areas[other];
                    for gap in self.claims.owned[other].rects.iter().filter_map(|it| it.overlap(row)) {
                        whole = subtract(whole, gap);
                        let pieces = [[area.floor, beyond.floor], [beyond.ceiling, area.ceiling]];
                        panels.extend(
                            pieces
                                .into_iter()
                                .filter(|[low, high]| low < high)
                                .map(|it| self.panel(gap, side.opposite(), it)),
                        );
                    }
                }
                panels.extend(
                    whole.into_iter().map(|it| self.panel(it, side.opposite(), [area.floor, area.ceiling])),
                );
            }
        }
        panels
    }
}
