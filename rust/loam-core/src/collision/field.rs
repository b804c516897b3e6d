//! Upright height fields, solved by arithmetic: the height at which a ball rests on one, and whether a ray passes over.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::query::Ray;
use rapier3d::parry::shape::HeightField;

/// Where a ball rests.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rest {
    /// Of its centre.
    pub height: f32,
    /// The contact's normal.
    pub normal: Vec3,
}

/// The tangent of a field's steepest triangle.
pub(crate) fn steepest(field: &HeightField) -> f32 {
    let (heights, rows) = (field.heights().data(), field.heights().nrows());
    let run = Vec2::new(field.cell_width(), field.cell_height()) / field.scale().y;
    let mut steepest = 0.0_f32;
    for (west, east) in heights.chunks_exact(rows).zip(heights.chunks_exact(rows).skip(1)) {
        for (west, east) in west.windows(2).zip(east.windows(2)) {
            let first = Vec2::new(east[0] - west[0], west[1] - west[0]) / run;
            let second = Vec2::new(east[1] - west[1], east[1] - east[0]) / run;
            steepest = steepest.max(first.length_squared()).max(second.length_squared());
        }
    }
    steepest.sqrt()
}

/// Whether the start of a ray, in the field's own frame, is sure to stay above it. This is far cheaper than testing triangles.
pub(crate) fn passes_over(field: &HeightField, ray: &Ray, limit: f32) -> bool {
    // What rounding needs, in cells and in metres.
    const MARGIN: f32 = 0.01;
    let (scale, rows, data) = (field.scale(), field.heights().nrows(), field.heights().data());
    let cells = Vec2::new(field.ncols() as f32, field.nrows() as f32);
    let (start, course) = ((ray.origin.xz() / scale.xz() + 0.5) * cells, ray.dir.xz() / scale.xz() * cells);
    // In pieces of at most one cell, so that each lies over a few corners.
    let span = (course * limit).abs().max_element();
    let pieces = span as usize + 1;
    let (length, last) = (limit / pieces as f32, cells - 1.0);
    let is_clear = |piece: usize| {
        let [near, far] = [piece, piece + 1].map(|it| it as f32 * length);
        let (from, to) = (start + course * near, start + course * far);
        let [low, high] =
            [from.min(to) - MARGIN, from.max(to) + MARGIN].map(|it| it.max(Vec2::ZERO).min(last).as_uvec2());
        let lowest = ray.origin.y + (ray.dir.y * near).min(ray.dir.y * far) - MARGIN;
        let column = |x: u32| &data[x as usize * rows..][low.y as usize..high.y as usize + 2];
        !(low.x..high.x + 2).any(|x| column(x).iter().any(|height| height * scale.y >= lowest))
    };
    span < cells.max_element() && (0..pieces).all(is_clear)
}

/// How far from under its centre a ball can touch the field, as a share of its radius. At a hole's rim that is all of it.
pub(crate) fn lean(field: &HeightField, steepest: f32) -> f32 {
    let has_holes = field.heights().data().iter().any(|it| it.is_nan());
    if has_holes { 1.0 } else { (steepest / (1.0 + steepest * steepest).sqrt() + 0.01).min(1.0) }
}

/// Lowers a ball onto the field, over `centre` in the field's own frame.
pub(crate) fn rest(field: &HeightField, lean: f32, centre: Vec2, radius: f32) -> Option<Rest> {
    let (heights, scale) = (field.heights(), field.scale());
    let (rows, data) = (heights.nrows(), heights.data());
    let cells = Vec2::new(field.ncols() as f32, field.nrows() as f32);
    let (size, from_corner) = (scale.xz() / cells, centre + scale.xz() / 2.0);
    let is_at_rim = (centre.abs() + radius).cmpgt(scale.xz() / 2.0).any();
    let range = if is_at_rim { radius } else { radius * lean };
    let (low, high) = ((from_corner - range) / size, (from_corner + range) / size);
    if high.min_element() < 0.0 {
        return None;
    }
    let mut best = Rest { height: f32::NEG_INFINITY, normal: Vec3::ZERO };
    for x in low.x as usize..=(high.x as usize).min(field.ncols() - 1) {
        for z in low.y as usize..=(high.y as usize).min(field.nrows() - 1) {
            let corner = |dx: usize, dz: usize| {
                let at = Vec2::new((x + dx) as f32, (z + dz) as f32) * size - from_corner;
                Vec3::new(at.x, data[(x + dx) * rows + z + dz] * scale.y, at.y)
            };
            let (east, south) = (corner(1, 0), corner(0, 1));
            best.raise_onto(corner(0, 0), east, south, radius);
            best.raise_onto(corner(1, 1), south, east, radius);
        }
    }
    best.height.is_finite().then_some(best)
}

impl Rest {
    /// For a ball over the origin, and half a cell: its square corner, and the two along x and along z.
    fn raise_onto(&mut self, corner: Vec3, along_x: Vec3, along_z: Vec3, radius: f32) {
        let sides = Vec2::new(along_x.x - corner.x, along_z.z - corner.z);
        let slope = Vec2::new(along_x.y - corner.y, along_z.y - corner.y) / sides;
        let secant = (1.0 + slope.length_squared()).sqrt();
        let on_plane = corner.y - slope.dot(corner.xz()) + radius * secant;
        // Godot marks a hole with NaN.
        if on_plane <= self.height || on_plane.is_nan() {
            return;
        }
        let within = (slope * (radius / secant) - corner.xz()) / sides;
        let beyond = [within.y < 0.0, within.x < 0.0, within.x + within.y > 1.0];
        if beyond == [false; 3] {
            *self = Self { height: on_plane, normal: Vec3::new(-slope.x, 1.0, -slope.y) / secant };
        }
        for (beyond, (a, b)) in
            beyond.into_iter().zip([(corner, along_x), (corner, along_z), (along_x, along_z)])
        {
            if beyond {
                self.raise_onto_edge(a, b - a, radius);
            }
        }
    }

    fn raise_onto_edge(&mut self, start: Vec3, edge: Vec3, radius: f32) {
        let run = edge.xz().length_squared();
        let room = radius * radius * run - start.xz().perp_dot(edge.xz()) * start.xz().perp_dot(edge.xz());
        if room <= 0.0 {
            return;
        }
        let along = (edge.y * (room / edge.length_squared()).sqrt() - start.xz().dot(edge.xz())) / run;
        let contact = start + edge * along.clamp(0.0, 1.0);
        let above = (radius * radius - contact.xz().length_squared()).sqrt();
        if contact.y + above > self.height {
            *self =
                Self { height: contact.y + above, normal: Vec3::new(-contact.x, above, -contact.z) / radius };
        }
    }
}
