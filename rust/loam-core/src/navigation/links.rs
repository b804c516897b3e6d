//! How a body crosses a link of its route: it jumps, climbs, or just walks on.

use glam::{Vec3, Vec3Swizzles};

use super::routes::{Crossing, LinkKind};
use super::steering::{Situation, SteeringState};

/// A jump may go this many times as fast as its even pace, so that it is over its landing in good time.
const SPRING: f32 = 1.25;

impl SteeringState {
    /// The link that it is on.
    pub fn crossing(&self) -> Option<Crossing> {
        self.route.crossing()
    }

    /// The link that it has left since it was last asked, and the one that it has entered.
    pub fn take_link_changes(&mut self) -> [Option<Crossing>; 2] {
        let now = self.crossing();
        let identity = |it: &Crossing| (it.link, it.from, it.to);
        if self.told_crossing.as_deref().map(identity) == now.as_ref().map(identity) {
            return [None; 2];
        }
        [std::mem::replace(&mut self.told_crossing, now.map(Box::new)).map(|it| *it), now]
    }

    /// Whether its way leads off an edge now.
    pub(super) fn may_leave_ground(&self) -> bool {
        self.crossing().is_some_and(|it| it.link.kind != LinkKind::Door)
    }

    /// Takes over its wish for a jump or a ladder, which no neighbour may turn it from. `None` for any other link.
    pub(super) fn cross(&mut self, now: &Situation, crossing: Crossing) -> Option<()> {
        let (offset, whole) = ((crossing.to - now.feet).with_y(0.0), crossing.to - crossing.from);
        self.wish = match crossing.link.kind {
            LinkKind::Jump if now.gravity > 0.0 => {
                let seconds = |height: f32| (2.0 * height.max(0.0) / now.gravity).sqrt();
                let flight = seconds(crossing.apex()) + seconds(crossing.apex() - whole.y);
                self.launch = (crossing.seconds == 0.0)
                    .then(|| now.gravity * seconds(crossing.apex() + now.radius / 8.0));
                // The end of a jump that was found lies a little past where it can land.
                let limit = if crossing.link.owner.is_some() { f32::INFINITY } else { now.jump_speed };
                (offset / now.delta.max(1e-4))
                    .clamp_length_max((SPRING * whole.xz().length() / flight.max(0.1)).min(limit))
            }
            LinkKind::Ladder => {
                let (way, speed) = (whole.with_y(0.0).normalize_or_zero(), now.tuning.max_speed);
                // It leaves the top slowly, so as to take hold and not to jump clear.
                let is_stepping_off = whole.y < 0.0 && now.feet.y > crossing.from.y - now.radius;
                way * if is_stepping_off { speed.min(3.0 * now.radius) } else { speed }
                    + offset.reject_from_normalized(way) * 2.0
            }
            _ => return None,
        };
        (self.goal_height, self.is_committed, self.resting) =
            (Some(crossing.to.y - now.feet.y + now.radius), true, false);
        self.face(whole.xz());
        Some(())
    }

    /// The upward speed of a jump that begins on this step, and its velocity along the ground.
    pub(super) fn take_launch(&mut self) -> Option<(f32, Vec3)> {
        Some((self.launch.take()?, self.wish))
    }
}
