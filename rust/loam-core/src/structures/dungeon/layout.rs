//! Checks each item of a plan and puts it on the grid. From here on, positions are whole cells and
//! heights whole millimetres, so that equal things compare equal.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::error::{PlanError, report};
use super::plan::{self, Plan, Side};

pub(super) const MAX_ITEMS: usize = 300_000;
pub(super) const MAX_METRES: f64 = 100_000.0;
/// The depths of all areas and the sides of all ramps added up, in cells. The work of a build follows this.
pub(super) const MAX_ROWS: i64 = 4_000_000;

/// Millimetres.
pub(super) type Height = i32;

/// An index into [`Layout::materials`].
pub(super) type Material = u32;

const BUILT_IN_MATERIALS: [&str; 4] = ["concrete", "roof", "hazard", "grate"];
pub(super) const DEFAULT_MATERIAL: Material = 0;
pub(super) const ROOF_MATERIAL: Material = 1;
pub(super) const BAND_MATERIAL: Material = 2;
pub(super) const RAMP_MATERIAL: Material = 3;

/// The thickness of floors and roofs.
pub(super) const SLAB: Height = 500;

/// The cells from `low` up to, and not including, `high`; `y` is the world's z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rect {
    pub low: IVec2,
    pub high: IVec2,
}

impl Rect {
    pub fn is_empty(self) -> bool {
        self.low.cmpge(self.high).any()
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The row of cells along one side.
    pub fn beside(self, way: IVec2) -> Self {
        let (low, high) = (
            IVec2::select(way.cmpgt(IVec2::ZERO), self.high, self.low + way),
            IVec2::select(way.cmplt(IVec2::ZERO), self.low, self.high + way),
        );
        Self { low, high }
    }

    pub fn grown(self) -> Self {
        Self { low: self.low - 1, high: self.high + 1 }
    }
}

/// A room or a doorway: a block of air.
#[derive(Clone, Debug)]
pub(super) struct Area {
    pub rect: Rect,
    pub floor: Height,
    pub ceiling: Height,
    pub wall_material: Material,
    pub floor_material: Material,
    pub is_doorway: bool,
    pub opens: Option<Side>,
}

impl Area {
    pub fn shares_height_with(&self, other: &Self) -> bool {
        self.floor < other.ceiling && other.floor < self.ceiling
    }
}

pub(super) struct Ramp {
    pub rect: Rect,
    pub from: Height,
    pub to: Height,
    pub rises: Side,
}

pub(super) struct Layout<'a> {
    plan: &'a Plan,
    pub cell_size: f64,
    /// Rooms, then doorways, each in the plan's order.
    pub areas: Vec<Area>,
    pub ramps: Vec<Ramp>,
    pub materials: Vec<&'a str>,
    material_ids: FxHashMap<&'a str, Material>,
}

pub(super) fn lay_out(plan: &Plan) -> Result<Layout<'_>, Vec<PlanError>> {
    check_size(plan).map_err(|error| vec![error])?;
    let mut layout = Layout {
        plan,
        cell_size: plan.cell_size,
        areas: Vec::new(),
        ramps: Vec::new(),
        materials: BUILT_IN_MATERIALS.to_vec(),
        material_ids: BUILT_IN_MATERIALS.into_iter().zip(0..).collect(),
    };
    let mut errors = Vec::new();
    for (index, room) in plan.rooms.iter().enumerate() {
        let (wall_material, floor_material) =
            (layout.material(&room.wall_material), layout.material(&room.floor_material));
        match layout.area(index, [room.x, room.z], room.floor, room.height) {
            Ok(area) => layout.areas.push(Area { wall_material, floor_material, ..area }),
            Err(error) => errors.push(error),
        }
    }
    for (index, doorway) in (plan.rooms.len()..).zip(&plan.doorways) {
        match layout.area(index, [doorway.x, doorway.z], doorway.floor, doorway.height) {
            Ok(area) => layout.areas.push(Area { is_doorway: true, opens: doorway.opens, ..area }),
            Err(error) => errors.push(error),
        }
    }
    for (index, ramp) in plan.ramps.iter().enumerate() {
        match layout.ramp(index, ramp) {
            Ok(ramp) => layout.ramps.push(ramp),
            Err(error) => errors.push(error),
        }
    }
    let depths = layout.areas.iter().map(|area| area.rect.high.y - area.rect.low.y);
    let sides = layout.ramps.iter().map(|ramp| (ramp.rect.high - ramp.rect.low).element_sum());
    if depths.chain(sides).map(i64::from).sum::<i64>() > MAX_ROWS {
        errors.push(PlanError::TooManyRows);
    }
    report(errors)?;
    Ok(layout)
}

fn check_size(plan: &Plan) -> Result<(), PlanError> {
    let items = plan.rooms.len() + plan.doorways.len() + plan.ramps.len();
    if plan.rooms.is_empty() {
        Err(PlanError::NoRooms)
    } else if items > MAX_ITEMS {
        Err(PlanError::TooManyItems(items))
    } else if !plan::CELL_SIZES.contains(&plan.cell_size) {
        Err(PlanError::CellSize(plan.cell_size))
    } else {
        Ok(())
    }
}

fn near(item: &impl Fn() -> String, key: &'static str, value: f64) -> Result<f64, PlanError> {
    if value.abs() <= MAX_METRES { Ok(value) } else { Err(PlanError::TooFar { item: item(), key, value }) }
}

fn millimetres(item: &impl Fn() -> String, key: &'static str, metres: f64) -> Result<Height, PlanError> {
    Ok((near(item, key, metres)? * 1000.0).round() as Height)
}

impl<'a> Layout<'a> {
    /// How a message refers to the area with this index. People count from 1.
    pub fn describe(&self, index: usize) -> String {
        match self.plan.rooms.get(index) {
            Some(room) => plan::describe_room(index, &room.name),
            None => {
                let index = index - self.plan.rooms.len();
                let plan::Doorway { x, z, .. } = self.plan.doorways[index];
                format!("doorway {} (x {x:?}, z {z:?})", index + 1)
            }
        }
    }

    fn material(&mut self, name: &'a str) -> Material {
        *self.material_ids.entry(name).or_insert_with(|| {
            self.materials.push(name);
            self.materials.len() as Material - 1
        })
    }

    fn rect(&self, item: &impl Fn() -> String, [x, z]: [[f64; 2]; 2]) -> Result<Rect, PlanError> {
        let cell_size = self.cell_size;
        let snap = |axis: &'static str, edge: f64| {
            let cells = (near(item, axis, edge)? / cell_size).round();
            let nearest = (cells * cell_size * 1e6).round() / 1e6;
            if (nearest - edge).abs() > 0.001 {
                return Err(PlanError::OffGrid { item: item(), axis, edge, cell_size, nearest });
            }
            Ok(cells as i32)
        };
        let first = IVec2::new(snap("x", x[0])?, snap("z", z[0])?);
        let second = IVec2::new(snap("x", x[1])?, snap("z", z[1])?);
        let rect = Rect { low: first.min(second), high: first.max(second) };
        if rect.is_empty() { Err(PlanError::NoArea(item())) } else { Ok(rect) }
    }

    fn area(&self, index: usize, ranges: [[f64; 2]; 2], floor: f64, height: f64) -> Result<Area, PlanError> {
        let item = &|| self.describe(index);
        let rect = self.rect(item, ranges)?;
        let floor = millimetres(item, "floor", floor)?;
        let ceiling = floor + millimetres(item, "height", height)?;
        if ceiling <= floor {
            return Err(PlanError::NoHeight { item: item(), height });
        }
        let (wall_material, floor_material) = (DEFAULT_MATERIAL, DEFAULT_MATERIAL);
        Ok(Area { rect, floor, ceiling, wall_material, floor_material, is_doorway: false, opens: None })
    }

    fn ramp(&self, index: usize, ramp: &plan::Ramp) -> Result<Ramp, PlanError> {
        let item = &|| format!("ramp {} (x {:?}, z {:?})", index + 1, ramp.x, ramp.z);
        let rect = self.rect(item, [ramp.x, ramp.z])?;
        let (from, to) = (millimetres(item, "from", ramp.from)?, millimetres(item, "to", ramp.to)?);
        if to <= from {
            return Err(PlanError::RampFalls { item: item(), from: ramp.from, to: ramp.to });
        }
        let run = f64::from((rect.high - rect.low).dot(ramp.rises.direction().abs())) * self.cell_size;
        let rise = f64::from(to - from) / 1000.0;
        if rise > run + 0.001 {
            let degrees = libm::atan2(rise, run).to_degrees();
            return Err(PlanError::RampTooSteep { item: item(), degrees, length: rise });
        }
        Ok(Ramp { rect, from, to, rises: ramp.rises })
    }
}
