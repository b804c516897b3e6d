//! One convex piece of the level, in global space, as pathfinding measures it: where a ball comes to rest on it, where one
//! meets it from below, and how far it is from an upright line. Each answer is arithmetic, and of about the same cost.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::math::Pose;
use rapier3d::parry::shape::SharedShape;

use super::field;
use super::piece::Gap;
use super::upright_line::{from_edge, gap_to_triangle};

pub(super) enum Form {
    /// Its normal does not point down, and its corners run anticlockwise about that.
    Triangle {
        corners: [Vec3; 3],
        normal: Vec3,
    },
    /// An upright box that fills the obstacle's heights, with its sides grown by `rounding`. A cylinder is all rounding.
    Prism {
        centre: Vec2,
        axis: Vec2,
        half: Vec2,
        rounding: f32,
    },
    Capsule {
        ends: [Vec3; 2],
        radius: f32,
    },
    Plane {
        point: Vec3,
        normal: Vec3,
    },
    /// An upright height field, with its [`field::lean`].
    Field {
        shape: SharedShape,
        pose: Pose,
        lean: f32,
        is_terrain: bool,
    },
}

pub(crate) struct Obstacle {
    pub low: Vec3,
    pub high: Vec3,
    /// Whether any of it may be level enough to stand on.
    pub has_floor: bool,
    pub(super) form: Form,
}

/// A ball that has been lowered onto an obstacle.
#[derive(Clone, Copy)]
pub(crate) struct Rest {
    /// Of its centre.
    pub height: f32,
    pub normal: Vec3,
    /// Whether it is on the edge of a face.
    pub is_on_edge: bool,
}

impl Obstacle {
    pub fn is_terrain(&self) -> bool {
        matches!(self.form, Form::Field { is_terrain: true, .. })
    }

    pub fn overlaps(&self, low: Vec2, high: Vec2) -> bool {
        self.low.xz().cmple(high).all() && self.high.xz().cmpge(low).all()
    }

    /// Whether it has sides as well as a top. A triangle or a field is all one or the other.
    pub fn is_solid(&self) -> bool {
        matches!(self.form, Form::Prism { .. } | Form::Capsule { .. })
    }

    /// The height of its top, if that is level and lies under all of a rectangle.
    pub fn level_over(&self, low: Vec2, high: Vec2) -> Option<f32> {
        match self.form {
            Form::Plane { point, normal } => (normal == Vec3::Y).then_some(point.y),
            Form::Prism { centre, axis, half, .. } => {
                let corners = [low, high, low.with_x(high.x), high.with_x(low.x)];
                corners
                    .iter()
                    .all(|&it| unturn(it - centre, axis).abs().cmple(half).all())
                    .then_some(self.high.y)
            }
            _ => None,
        }
    }

    #[inline]
    pub fn rest(&self, point: Vec2, radius: f32) -> Option<Rest> {
        self.meet(point, radius, 1.0)
    }

    /// The lowest and the highest that a ball's centre can be while it overlaps this.
    pub fn span(&self, point: Vec2, radius: f32) -> Option<[f32; 2]> {
        let top = self.rest(point, radius)?;
        let bottom = match self.form {
            Form::Plane { normal, .. } if normal.y < 0.0 => return Some([top.height, f32::INFINITY]),
            Form::Plane { .. } => f32::NEG_INFINITY,
            Form::Field { .. } => top.height - 2.0 * radius / top.normal.y.max(0.1),
            _ => self.meet(point, radius, -1.0)?.height,
        };
        Some([bottom, top.height])
    }

    /// Brings a ball down onto it, or with an `up` of -1 up against it.
    #[inline]
    fn meet(&self, point: Vec2, radius: f32, up: f32) -> Option<Rest> {
        let origin = point.extend(0.0).xzy();
        match self.form {
            Form::Triangle { corners, normal } => {
                let [a, b, c] = corners.map(|it| it - origin);
                let (contact, edges) = (normal.xz() * (-radius * up), [[a, b], [b, c], [c, a]]);
                let is_beyond =
                    |[from, to]: &[Vec3; 2]| (*to - *from).xz().perp_dot(contact - from.xz()) > 0.0;
                let is_sheer = normal.y < 1e-3;
                if !is_sheer && !edges.iter().any(is_beyond) {
                    let height = (normal.dot(a) + radius * up) / normal.y;
                    return Some(Rest { height, normal: normal * up, is_on_edge: false });
                }
                let rests = edges.into_iter().filter(|it| is_sheer || is_beyond(it));
                rests
                    .filter_map(|edge| meet_edge(edge, radius, up))
                    .max_by(|a, b| (a.height * up).total_cmp(&(b.height * up)))
            }
            Form::Prism { centre, axis, half, rounding } => {
                let local = unturn(point - centre, axis);
                let outside = local - local.clamp(-half, half);
                let end = if up > 0.0 { self.high.y } else { self.low.y };
                if outside.length_squared() <= rounding * rounding {
                    return Some(Rest { height: end + radius * up, normal: Vec3::Y * up, is_on_edge: false });
                }
                let aside = outside * (1.0 - rounding / outside.length());
                let room = radius * radius - aside.length_squared();
                (room > 0.0).then(|| {
                    let rise = room.sqrt() * up;
                    let normal = axis.rotate(aside).extend(rise).xzy() / radius;
                    Rest { height: end + rise, normal, is_on_edge: true }
                })
            }
            Form::Capsule { ends, radius: own } => meet_edge(ends.map(|it| it - origin), radius + own, up)
                .map(|it| Rest { is_on_edge: false, ..it }),
            Form::Plane { point: on, normal } => (normal.y.abs() > 1e-3).then(|| Rest {
                height: (normal.dot(on - origin) + radius) / normal.y,
                normal,
                is_on_edge: false,
            }),
            Form::Field { ref shape, pose, lean, .. } => {
                let local = unturn(point - pose.translation.xz(), (pose.rotation * Vec3::X).xz());
                let rest = field::rest(shape.as_heightfield()?, lean, local, radius)?;
                let normal = (pose.rotation * rest.normal).with_y(rest.normal.y);
                Some(Rest { height: rest.height + pose.translation.y, normal, is_on_edge: false })
            }
        }
    }

    /// The gap to the line that rises `length` from `base`. A field takes it from where a ball of this radius would rest.
    pub fn gap(&self, base: Vec3, length: f32, radius: f32) -> Gap {
        match self.form {
            Form::Triangle { corners: [a, b, c], normal } => {
                gap_to_triangle([a - base, b - base, c - base], normal, length)
            }
            Form::Prism { centre, axis, half, rounding } => {
                let local = unturn(base.xz() - centre, axis);
                let (outside, depth) = (local - local.clamp(-half, half), half - local.abs());
                let (way, aside) = match outside.normalize_and_length() {
                    (way, distance) if distance > 0.0 => (way, distance - rounding),
                    _ if depth.x < depth.y => (Vec2::X * local.x.signum(), -depth.x - rounding),
                    _ => (Vec2::Y * local.y.signum(), -depth.y - rounding),
                };
                let way = axis.rotate(way).extend(0.0).xzy();
                let rise = (base.y - self.high.y).max(0.0) - (self.low.y - base.y - length).max(0.0);
                if rise == 0.0 {
                    Gap { distance: aside, normal: way }
                } else {
                    Gap::across(way * aside.max(0.0) + Vec3::Y * rise, way)
                }
            }
            Form::Capsule { ends, radius } => {
                let gap = Gap::across(from_edge(ends.map(|it| it - base), length), Vec3::X);
                Gap { distance: gap.distance - radius, ..gap }
            }
            Form::Plane { point, normal } => {
                Gap { distance: normal.dot(base - point) + (normal.y * length).min(0.0), normal }
            }
            Form::Field { .. } => match self.rest(base.xz(), radius) {
                Some(Rest { height, normal, .. }) => {
                    let over = radius + (base.y - height) * normal.y;
                    let under = -over - length * normal.y;
                    if over > under {
                        Gap { distance: over, normal }
                    } else {
                        Gap { distance: under, normal: -normal }
                    }
                }
                None => Gap { distance: f32::INFINITY, normal: Vec3::Y },
            },
        }
    }
}

fn unturn(offset: Vec2, axis: Vec2) -> Vec2 {
    Vec2::new(axis.dot(offset), axis.perp_dot(offset))
}

/// For a ball over or under the origin.
#[inline]
fn meet_edge([start, end]: [Vec3; 2], radius: f32, up: f32) -> Option<Rest> {
    let edge = end - start;
    let (run, aside) = (edge.xz().length_squared(), start.xz().perp_dot(edge.xz()));
    let along = if run > 1e-10 {
        let room = Some(radius * radius * run - aside * aside).filter(|&it| it > 0.0)?;
        (up * edge.y * (room / edge.length_squared()).sqrt() - start.xz().dot(edge.xz())) / run
    } else {
        f32::from(edge.y * up > 0.0)
    };
    let contact = start + edge * along.clamp(0.0, 1.0);
    let rise = Some(radius * radius - contact.xz().length_squared()).filter(|&it| it > 0.0)?.sqrt() * up;
    Some(Rest { height: contact.y + rise, normal: (-contact).with_y(rise) / radius, is_on_edge: true })
}
