//! Answers one body's request: by the straight line if that is best, and otherwise from a field.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::corridor::{self, Corner};
use super::detour::{Detour, Ending};
use super::field::Verdict;
use super::field_cache::FieldCache;
use super::mesh::{Mesh, Missing, Place, REACH};
use super::route::{Request, Ticket, Way, Wish};
use super::site::{Footing, Site};
use super::{escape, work};
use crate::collision::CollisionWorld;

/// The most gates of a route that a body is given at a time.
pub(super) const WINDOW: usize = 192;

/// A goal farther than this many tiles is made for in stages.
const HORIZON_TILES: f32 = 512.0;

/// A goal that is farther than this many metres, and this many cells, from any place to stand cannot be reached.
const MAX_SNAP: (f32, f32) = (3.0, 3.0);

/// A body that flees runs straight while the way is clear for this many cells.
const BOLT_CELLS: f32 = 10.0;

pub(super) struct Answer {
    pub way: Way,
    /// The goal that it is for, and how far from that the way ends.
    pub goal: Vec3,
    pub shift: Vec3,
    pub is_unreachable: bool,
    /// Whether the level changed while it was searched for.
    pub is_stale: bool,
}

pub(super) enum Wait {
    /// For a tile, and for those on the line from it to a point.
    Tile(Missing, Vec3),
    Field,
}

pub(super) struct Desk<'a> {
    pub world: &'a CollisionWorld,
    pub fingerprint: u64,
    pub mesh: &'a Mesh,
    pub fields: &'a mut FieldCache,
    /// The most gates in an answer.
    pub window: usize,
    pub spent: u32,
    /// How far the body can go straight while it waits, once that is known.
    pub open_to: Option<Vec3>,
}

impl Answer {
    fn of(way: Way, goal: Vec3) -> Self {
        Self { way, goal, shift: Vec3::ZERO, is_unreachable: false, is_stale: false }
    }
}

impl Desk<'_> {
    pub fn answer(&mut self, feet: Vec3, request: &mut Request) -> Result<Answer, Wait> {
        let (mesh, goal) = (self.mesh, request.wish.point());
        self.spent += work::ANSWER + work::LOCATE;
        let here = |missing| Wait::Tile(missing, feet);
        // It stands where no route begins, such as on something that moves.
        let Some(start) = mesh.locate(feet).map_err(here)? else {
            return Ok(Answer { is_stale: true, ..Answer::of(Way::Straight, goal) });
        };
        if let Wish::Escape(threat) = request.wish {
            return self.escape(start, threat).map_err(here);
        }
        if request.search.is_none() {
            let horizon = HORIZON_TILES * mesh.traveller.tile_width();
            let stage = feet.move_towards(goal, horizon);
            let ending = if stage == goal { Ending::Goal } else { Ending::More(stage.distance(goal)) };
            let (end, root) = self
                .place_for(stage)
                .inspect_err(|_| self.scout(feet, start, stage))
                .map_err(|it| Wait::Tile(it, feet))?;
            let sight = mesh.look(start, root.map_or(end, |it| it.point));
            let sight =
                sight.inspect_err(|_| self.scout(feet, start, end)).map_err(|it| Wait::Tile(it, end))?;
            self.spent += sight.work;
            let is_stroll = matches!(request.wish, Wish::Stroll(_));
            let is_easy = is_stroll && sight.is_clear && sight.cheap_distance == sight.distance;
            if root.is_some() && (mesh.is_best(&sight) || is_easy) {
                let way =
                    if ending == Ending::Goal { Way::Straight } else { straight_detour(feet, end, ending) };
                return Ok(Answer { shift: end - stage, ..Answer::of(way, goal) });
            } else if is_stroll {
                return Ok(Answer::of(Way::Blocked(feet), goal));
            }
            self.open_to = Some(self.short_of(feet, end, sight.cheap_distance));
            request.search = Some(Ticket {
                field: self.fields.for_goal((self.fingerprint, mesh), end, root),
                goal,
                end,
                ending,
            });
        }
        self.fetch(feet, start, request)
    }

    fn short_of(&self, feet: Vec3, end: Vec3, distance: f32) -> Vec3 {
        let share =
            (distance - 2.0 * self.mesh.traveller.cell).max(0.0) / (end - feet).xz().length().max(1e-6);
        feet.lerp(end, share.min(1.0))
    }

    /// Finds how far a line is clear on the tiles that there are.
    fn scout(&mut self, feet: Vec3, start: Place, end: Vec3) {
        let mut distance = 0.0;
        let cost = self.mesh.polygon(start.polygon).ok().flatten().map_or(1.0, |it| it.1.cost.max(1.0));
        let _ = self.mesh.trace(start, end, |_, polygon, [enter, leave]| {
            self.spent += 2 * work::RAY_STEP;
            distance = if enter == distance && polygon.cost <= cost { leave } else { distance };
        });
        self.open_to = Some(self.short_of(feet, end, distance));
    }

    /// Asks the request's field.
    fn fetch(&mut self, feet: Vec3, start: Place, request: &mut Request) -> Result<Answer, Wait> {
        let (mesh, window) = (self.mesh, self.window);
        let Ticket { field, goal, end, ending } = request.search.take().ok_or(Wait::Field)?;
        let (verdict, passages, is_stale) = self
            .fields
            .with(field, mesh.tick, |field| {
                let verdict = field.ask(start);
                let passages = if let Verdict::Found(visit) = verdict {
                    Some(field.passages(mesh, start, visit, window))
                } else {
                    None
                };
                (verdict, passages, field.is_stale)
            })
            .ok_or(Wait::Field)?;
        let answer =
            |way| Answer { is_unreachable: ending == Ending::DeadEnd, is_stale, ..Answer::of(way, goal) };
        match (verdict, passages) {
            (_, Some((passages, more))) => {
                let (last, to) = more.map_or((end, ending), |(point, rest)| (point, Ending::More(rest)));
                let last = if to == Ending::Goal {
                    mesh.locate(end).ok().flatten().map_or(end, |it| it.point)
                } else {
                    last
                };
                let mut corners = corridor::corners(mesh, start.point, &passages, last, &mut self.spent);
                if to == Ending::Goal && last.xz().distance(end.xz()) > mesh.traveller.cell {
                    corners.push(Corner::at(end));
                }
                if to == Ending::DeadEnd {
                    corners.push(Corner::at(self.edge_towards(last, goal)));
                }
                let shift = if ending == Ending::Goal { end - goal } else { Vec3::ZERO };
                Ok(Answer { shift, ..answer(Way::Detour(Box::new(Detour::new(corners, to)))) })
            }
            (Verdict::Unreachable(nearest), _) => {
                // One stage of a long way may end anywhere, so long as it gets on.
                let gain = start.point.distance(end) - nearest.distance(end);
                let gets_on = matches!(ending, Ending::More(_)) && gain > mesh.traveller.tile_width();
                if ending == Ending::DeadEnd || gain < 1.5 * mesh.traveller.cell {
                    return Ok(Answer {
                        is_unreachable: true,
                        ..answer(Way::Blocked(self.edge_towards(feet, goal)))
                    });
                }
                request.search = Some(Ticket { field, goal, end, ending });
                let root = mesh.locate(nearest).map_err(|it| Wait::Tile(it, nearest))?;
                let ending = if gets_on { Ending::More(nearest.distance(goal)) } else { Ending::DeadEnd };
                let field = self.fields.for_goal((self.fingerprint, mesh), nearest, root);
                request.search = Some(Ticket { field, goal, end: nearest, ending });
                self.fetch(feet, start, request).map(|it| Answer { is_stale: it.is_stale || is_stale, ..it })
            }
            _ => {
                request.search = Some(Ticket { field, goal, end, ending });
                Err(Wait::Field)
            }
        }
    }

    /// How far a body can go on from the rim of a polygon towards a point: up to the wall, or to the edge of the floor.
    fn edge_towards(&mut self, from: Vec3, to: Vec3) -> Vec3 {
        let (cell, rise) = (self.mesh.traveller.cell, self.mesh.traveller.radius);
        let mut site = self.site_at(from);
        let mut footing = None;
        site.column(from.xz(), [from.y - rise, from.y + rise], cell, |it| footing = Some(it));
        let onward = |last: &Footing| {
            let next = site.stand(last.feet.xz().move_towards(to.xz(), cell / 4.0), last, 0.0)?;
            (!next.is_on_edge).then_some(next)
        };
        let end =
            std::iter::successors(footing.filter(|_| !self.mesh.traveller.is_flying), onward).take(5).last();
        self.spent += site.take_spent();
        end.map_or(from, |it| it.feet)
    }

    /// It reaches two cells each way.
    fn site_at(&self, point: Vec3) -> Site {
        let reach = 2.0 * self.mesh.traveller.cell;
        let mut site = Site::new(self.world, self.mesh.traveller, [point.xz() - reach, point.xz() + reach]);
        site.index();
        site
    }

    /// The nearest place to stand to a point that may be in the air, underground or in a wall, and the polygon that it is reached from.
    fn place_for(&mut self, goal: Vec3) -> Result<(Vec3, Option<Place>), Missing> {
        let (mesh, traveller) = (self.mesh, self.mesh.traveller);
        self.spent += work::LOCATE;
        // A floor just above the goal counts as under it, and one that is farther above only if there is no other.
        let depth = |rise: f32| if rise <= traveller.height / 2.0 { rise.abs() } else { 1.0e6 + rise };
        let leeway = if traveller.is_flying { 0.0 } else { traveller.height + traveller.cell };
        let is_there = |it: Vec3| it.xz() == goal.xz() && (it.y - goal.y).abs() <= leeway;
        let under = mesh.best_place(goal, 0.0, |offset| depth(offset.y))?;
        if let Some(place) = under.filter(|it| is_there(it.point)) {
            return Ok((place.point, Some(place)));
        }
        let limit = 2.0 * traveller.cell;
        let mut site = self.site_at(goal);
        let mut ends = Vec::new();
        if traveller.is_flying {
            site.open_air(goal.xz(), |[floor, ceiling]| {
                ends.push(goal.with_y(goal.y.max(floor).min(ceiling)))
            });
            let level = Footing { feet: goal, ..Default::default() };
            ends.extend(site.stand(goal.xz(), &level, limit).map(|it| it.feet));
        } else {
            site.column(goal.xz(), [f32::MIN, f32::MAX], limit, |it| ends.push(it.feet));
        }
        self.spent += site.take_spent() + work::LOCATE;
        let score = |offset: Vec3| {
            if traveller.is_flying { offset.length() } else { offset.xz().length() + depth(offset.y) }
        };
        let exact = ends.into_iter().min_by(|a, b| score(*a - goal).total_cmp(&score(*b - goal)));
        let near = mesh.best_place(goal, MAX_SNAP.0 + MAX_SNAP.1 * traveller.cell, score)?;
        if let Some(end) = exact.filter(|&it| {
            is_there(it)
                || near.is_none_or(|near| score(it - goal) <= score(near.point - goal) + traveller.cell)
        }) {
            let is_level = |it: &Place| {
                (it.point.y - end.y).abs() <= traveller.step + REACH * traveller.cell * traveller.floor_tan
            };
            if let Some(place) = mesh.locate(end)?.filter(is_level) {
                return Ok((end, Some(place)));
            }
        }
        Ok((near.map_or(goal, |it| it.point), near))
    }

    fn escape(&mut self, start: Place, threat: Vec3) -> Result<Answer, Missing> {
        let (mesh, range) = (self.mesh, BOLT_CELLS * self.mesh.traveller.cell);
        let away = (start.point - threat).xz().normalize_or(Vec2::X);
        let sight = mesh.look(start, start.point + (away * range).extend(0.0).xzy())?;
        self.spent += sight.work;
        if sight.cheap_distance >= 0.99 * range {
            return Ok(Answer::of(Way::Straight, threat));
        }
        let way = escape::find(mesh, start, threat, &mut self.spent)?.map_or(
            Way::Blocked(start.point),
            |(passages, end)| {
                let corners = corridor::corners(mesh, start.point, &passages, end, &mut self.spent);
                Way::Detour(Box::new(Detour::new(corners, Ending::More(0.0))))
            },
        );
        Ok(Answer::of(way, threat))
    }
}

fn straight_detour(from: Vec3, to: Vec3, ending: Ending) -> Way {
    Way::Detour(Box::new(Detour::new(vec![Corner::at(from), Corner::at(to)], ending)))
}
